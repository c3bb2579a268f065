// What Baton's own packages need to make and run a workflow. It is not promised to other programs.
export { graphOf } from './define.js'
export { drive } from './drive.js'
export type { Ports } from './ledger.js'
export { runToEnd } from './nodes/agent.js'
