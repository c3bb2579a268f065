// The one list of the server's features.
import type { Command, TaskEffect, TaskState } from '@baton/domain'
import type { Performers } from './engine/scheduler.js'
import { agentRoutes } from './features/agents/routes.js'
import { attachmentRoutes } from './features/attachments/routes.js'
import { chatRoutes } from './features/chat/routes.js'
import { suggestionRoutes } from './features/chat/suggestions.js'
import { eventStream } from './features/events/event-stream.js'
import { forkRoutes } from './features/forks/routes.js'
import { mcpEndpoint } from './features/handoffs/mcp-endpoint.js'
import { turnPerformer } from './features/handoffs/run-turn.js'
import { wake } from './features/handoffs/wake.js'
import { modelRoutes } from './features/models/routes.js'
import { permissionRoutes } from './features/permissions/routes.js'
import { planningRoutes } from './features/planning/routes.js'
import { previewRoutes } from './features/preview/routes.js'
import { repositoryRoutes } from './features/repositories/routes.js'
import { keptRoutes } from './features/review/kept.js'
import { operationPerformer } from './features/review/perform.js'
import { reviewRoutes } from './features/review/routes.js'
import { rewind, rewindRoutes } from './features/rewind/rewind.js'
import { runRoutes } from './features/runs/routes.js'
import { serverRoutes } from './features/server/routes.js'
import { shellEndpoint } from './features/shell/endpoint.js'
import { taskRoutes } from './features/tasks/routes.js'
import { adoptRoutes } from './features/terminal/adopt.js'
import { attachRoutes } from './features/terminal/attach.js'
import { exportRoutes } from './features/transfer/export.js'
import { importRoutes } from './features/transfer/import.js'
import { noWorkers } from './features/workers/registry.js'
import { workflowRoutes } from './features/workflows/routes.js'
import { workflowPerformer } from './features/workflows/run-workflow.js'
import type { Runner } from './features/workflows/runner.js'
import { worktreeRoutes } from './features/worktrees/visit.js'
import type { Endpoints } from './http/app.js'
import type { Handlers } from './http/handler.js'
import type { SocketEndpoint } from './http/upgrades.js'
import type { AllPorts } from './ports/ports.js'

export const handlersOf = (ports: AllPorts): Handlers => ({
  ...serverRoutes(ports),
  ...agentRoutes(ports),
  ...repositoryRoutes(ports),
  ...taskRoutes(ports),
  ...attachmentRoutes(ports),
  ...planningRoutes(ports),
  ...runRoutes(ports),
  ...chatRoutes(ports),
  ...suggestionRoutes(ports),
  ...modelRoutes(ports),
  ...permissionRoutes(ports),
  ...workflowRoutes(ports),
  ...reviewRoutes(ports),
  ...keptRoutes(ports),
  ...rewindRoutes(ports),
  ...adoptRoutes(ports),
  ...attachRoutes(ports),
  ...worktreeRoutes(ports),
  ...previewRoutes(ports),
  ...forkRoutes(ports),
  ...exportRoutes(ports),
  ...importRoutes(ports),
})

export const performersOf = (
  ports: AllPorts,
  runner: Runner,
): Performers<TaskState, Command, TaskEffect> => ({
  RunTurn: turnPerformer(ports),
  RunWorkflow: workflowPerformer(ports, runner),
  RunOperation: operationPerformer(ports, rewind),
  Wake: wake,
})

export const socketsOf = (ports: AllPorts): readonly SocketEndpoint[] => [shellEndpoint(ports)]

export const endpointsOf = (ports: AllPorts): Endpoints => ({
  events: eventStream(ports),
  mcp: mcpEndpoint(ports),
  worker: ports.workers?.router(ports) ?? noWorkers,
})
