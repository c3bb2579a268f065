// What the server's child process needs to run a workflow. It is not promised to other programs.
export { graphOf } from './define.js'
export { drive } from './drive.js'
export type { Ports } from './ledger.js'
