// Runs the tests that need PostgreSQL and Temporal. Arguments choose the files whose paths hold them.
import { findBrowser } from './lib/browser.mjs'
import { installCluster } from './lib/cluster.mjs'
import { buildIfStale, installAgentPrograms, installPackages } from './lib/steps.mjs'
import { runTests, testFiles } from './lib/test-runner.mjs'

const files = testFiles('.cluster.ts', process.argv.slice(2))
installPackages()
installAgentPrograms()
const found = installCluster()
buildIfStale()
// One file at a time, since each has several servers and workers, whose heartbeats need the processor.
await runTests(
  files,
  { ...found, NODE_PATH: found.CLUSTER_MODULES, CHROME_PATH: await findBrowser() },
  1,
)
