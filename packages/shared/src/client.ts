// `baton-orchestrator/client`. Everything here is kept working from release to release.
export { createClient } from './api/client.js'
export type { Client, ClientOptions, RequestOf, Result } from './api/client.js'
export type { Connection, FollowOptions } from './api/follow.js'
