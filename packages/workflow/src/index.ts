// `baton-orchestrator/workflow`. Everything here is kept working from release to release.
export { defineWorkflow } from './definition/define.js'
export * from './executor/create-executor.js'
export { agentNode } from './nodes/agent.js'
export { checkNode, type CheckResult } from './nodes/check.js'
export { askNode, subgraphNode, toolNode } from './nodes/simple.js'
export { inBlockedOrder, taskLoopNode, type TaskItem } from './nodes/task-loop.js'
export { END } from './definition/types.js'
export type {
  AgentReply,
  AgentRequest,
  Edge,
  EmittedEvent,
  NodeContext,
  NodeDefinition,
} from './definition/types.js'
export type {
  NodeResult,
  ParallelJob,
  Retry,
  Signal,
  StepResult,
  Workflow,
} from './definition/types.js'
