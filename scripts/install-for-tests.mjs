// Installs the agent programs, the cluster's services and the browser that the tests need.
import { findBrowser } from './lib/browser.mjs'
import { installCluster } from './lib/cluster.mjs'
import { installAgentPrograms } from './lib/steps.mjs'

installAgentPrograms()
installCluster()
await findBrowser()
