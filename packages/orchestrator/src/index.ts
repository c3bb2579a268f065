// For the command.
export { overview } from './features/handoffs/agent-tools.js'
export { inspectForge } from './features/forge/routes.js'
export { readConfig } from './features/repositories/config.js'
export { createForges } from './features/repositories/forges.js'
export { UNREAD_VISIT } from './features/terminal/sessions.js'
export { bundleWorkflow } from './features/workflows/bundle.js'
export { askRunner, runnerOn, type Runner } from './features/workflows/runner.js'
export { isLoopback } from './http/access.js'
export { findShapeProblem } from './http/json-shape.js'
export { defineTool, serveTools, type Tool, type ToolReply } from './mcp/tool.js'
export * from './server.js'

// For the cluster, whose servers and workers do parts of a turn each.
export * from './engine/failure.js'
export * from './engine/scheduler.js'
export * from './engine/waiting.js'
export * from './features/attachments/files.js'
export * from './features/handoffs/run-turn.js'
export * from './features/handoffs/slots.js'
export * from './features/handoffs/turn-host.js'
export * from './features/handoffs/turn-port.js'
export * from './features/handoffs/turn-token.js'
export * from './features/handoffs/turn.js'
export * from './features/permissions/apply-rules.js'
export * from './features/permissions/sandbox.js'
export * from './features/repositories/config.js'
export { toNewActivity } from './features/transfer/import.js'
export * from './features/workers/registry.js'
export * from './features/worktrees/locate.js'
export * from './features/worktrees/prepare.js'
export * from './features/worktrees/setup.js'
export * from './features/worktrees/snapshots.js'
export { bearerOf, requireToken } from './http/access.js'
export * from './http/body.js'
export * from './http/problem.js'
export * from './ports/activity-writer.js'
export type * from './ports/ports.js'
export * from './ports/tasks.js'
export {
  hitsForModel,
  searchTool,
  TOOL_HITS,
  whyForModel,
  whyTool,
} from './features/why/agent-tools.js'
