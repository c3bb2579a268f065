// `baton-orchestrator/workflow`. Everything here is kept working from release to release.
export { defineWorkflow } from './definition/define.js'
export * from './executor/create-executor.js'
export { agentNode } from './nodes/agent.js'
export { checkNode, type CheckResult } from './nodes/check.js'
export { askNode, subgraphNode, toolNode } from './nodes/basic.js'
export { inBlockedOrder, taskLoopNode, type TaskItem } from './nodes/task-loop.js'
export * from './definition/types.js'
