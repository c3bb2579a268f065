// Runs the tests that need PostgreSQL and Temporal. Arguments filter the files by path.
import { findBrowser } from './lib/browser.mjs'
import { installCluster } from './lib/cluster.mjs'
import {
  buildIfStale,
  installAgentPrograms,
  installPackages,
  installSystemPrograms,
} from './lib/steps.mjs'
import { runTests, testFiles } from './lib/test-runner.mjs'

const files = testFiles('.cluster.ts', process.argv.slice(2))
installPackages()
installAgentPrograms()
installSystemPrograms()
const found = installCluster()
buildIfStale()
// One file at a time: each runs several servers and workers, which miss heartbeats under load.
await runTests(files, { ...found, CHROME_PATH: await findBrowser() }, 1)
