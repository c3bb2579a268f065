// Installs the agent programs, git's helpers, the cluster's services and the browser that the tests need.
import { findBrowser } from './lib/browser.mjs'
import { installCluster } from './lib/cluster.mjs'
import { installAgentPrograms, installSystemPrograms } from './lib/steps.mjs'

installAgentPrograms()
installSystemPrograms()
installCluster()
await findBrowser()
