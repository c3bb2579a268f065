// Runs the tests that need a forge: a real Gitea, and an emulator of GitHub. Arguments filter the files by path.
import { findBrowser } from './lib/browser.mjs'
import { installPostgres } from './lib/cluster.mjs'
import { installForges } from './lib/forge.mjs'
import { buildIfStale, installPackages, installSystemPrograms } from './lib/steps.mjs'
import { runTests, testFiles } from './lib/test-runner.mjs'

const files = testFiles('.forge.ts', process.argv.slice(2))
installPackages()
installSystemPrograms()
const found = { ...installForges(), ...installPostgres() }
buildIfStale()
await runTests(files, { ...found, CHROME_PATH: await findBrowser() })
