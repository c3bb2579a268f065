import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { buildCommandOn, defineRoutes } from '../../http/handler.js'
import { applyAccess, type AccessPorts } from '../permissions/access.js'

export const planningRoutes = defineRoutes((ports: AccessPorts) => ({
  planTask: (call) =>
    buildCommandOn(ports.tasks, call, (task) =>
      pipe(
        ports.agents.resolve(task.repoPath, call.body.agentName ?? 'planner'),
        TE.tap(() => applyAccess(ports, task, call.body)),
        TE.map((agent) => ({ type: 'Plan', agent, budget: call.body.budget })),
      ),
    ),

  putPlan: (call) =>
    buildCommandOn(ports.tasks, call, ({ repoPath }) =>
      pipe(
        ports.agents.resolveIfNamed(repoPath, call.body.assignedAgent),
        TE.map((agent) => ({ ...call.body, assignedAgent: agent?.name ?? null })),
        TE.map((plan) => ({ type: 'SetPlan', plan, ifMatch: call.ifMatch })),
      ),
    ),
}))
