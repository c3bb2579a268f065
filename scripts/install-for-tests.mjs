// Installs the agent programs, git's helpers, the cluster's services, the forges and the browser that the tests need.
import { findBrowser } from './lib/browser.mjs'
import { installCluster } from './lib/cluster.mjs'
import { installForges } from './lib/forge.mjs'
import { installAgentPrograms, installSystemPrograms } from './lib/steps.mjs'

installAgentPrograms()
installSystemPrograms()
installCluster()
installForges()
await findBrowser()
