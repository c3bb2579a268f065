// What Baton's own packages need to make and run a workflow. It is not public API.
export { graphOf } from './definition/define.js'
export { runWorkflow } from './executor/run-workflow.js'
export { openJournal, type Ports } from './executor/journal.js'
export { runAgentOrFail } from './nodes/agent.js'
