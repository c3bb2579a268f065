// Installs all that the tests need beside Baton's own packages.
import { findBrowser } from './lib/browser.mjs'
import { installCluster } from './lib/cluster.mjs'
import { installAgentPrograms } from './lib/steps.mjs'

installAgentPrograms()
installCluster()
await findBrowser()
