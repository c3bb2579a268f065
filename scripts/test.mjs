// Sets up what the tests need and runs them. Arguments filter the files by path.
import { findBrowser } from './lib/browser.mjs'
import {
  buildIfStale,
  installAgentPrograms,
  installSystemPrograms,
  installPackages,
} from './lib/steps.mjs'
import { runTests, testFiles } from './lib/test-runner.mjs'

const files = testFiles('.test.ts', process.argv.slice(2))
installPackages()
installAgentPrograms()
installSystemPrograms()
buildIfStale()
await runTests(files, { CHROME_PATH: await findBrowser() })
