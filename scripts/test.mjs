// Sets up what the tests need and runs them. Arguments filter the files by path. With --slow it runs
// the tests that take too long for CI.
import { findBrowser } from './lib/browser.mjs'
import {
  buildIfStale,
  installAgentPrograms,
  installSystemPrograms,
  installPackages,
} from './lib/steps.mjs'
import { runTests, testFiles } from './lib/test-runner.mjs'

const filters = process.argv.slice(2).filter((argument) => argument !== '--slow')
const files = testFiles(process.argv.includes('--slow') ? '.slow.ts' : '.test.ts', filters)
installPackages()
installAgentPrograms()
installSystemPrograms()
buildIfStale()
await runTests(files, { CHROME_PATH: await findBrowser() })
