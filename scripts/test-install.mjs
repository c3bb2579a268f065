// Installs the packages outside the checkout, and uses them. With --tarball, the git URL is left out.
import { findBrowser } from './lib/browser.mjs'
import { installPackages } from './lib/steps.mjs'
import { runTests, testFiles } from './lib/test-runner.mjs'

installPackages()
const files = testFiles('.install.ts').filter(
  (file) => !process.argv.includes('--tarball') || !file.includes('git-url'),
)
await runTests(files, { CHROME_PATH: await findBrowser() }, 1)
