import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { buildCommandOn, defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const planningRoutes = defineRoutes(({ tasks, agents }: Ports<'tasks' | 'agents'>) => ({
  planTask: (call) =>
    buildCommandOn(tasks, call, ({ repoPath }) =>
      pipe(
        agents.resolve(repoPath, call.body.agentName ?? 'planner'),
        TE.map((agent) => ({ type: 'Plan', agent })),
      ),
    ),

  putPlan: (call) =>
    buildCommandOn(tasks, call, ({ repoPath }) =>
      pipe(
        agents.resolveIfNamed(repoPath, call.body.assignedAgent),
        TE.map((agent) => ({ ...call.body, assignedAgent: agent?.name ?? null })),
        TE.map((plan) => ({ type: 'SetPlan', plan })),
      ),
    ),
}))
