export { isLoopback } from './http/access.js'
export { startServer, type RunningServer } from './server.js'
export { git, ownIdentity } from './workspace/git.js'
export { expandPath, findRepository } from './workspace/repository.js'
