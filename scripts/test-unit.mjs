// Runs the tests that need no process, browser, build or agent program.
// Arguments filter the files by path.
import { installPackages } from './lib/steps.mjs'
import { isUnitTest, runTests, testFiles } from './lib/test-runner.mjs'

installPackages()
await runTests(testFiles('.test.ts', process.argv.slice(2)).filter(isUnitTest))
