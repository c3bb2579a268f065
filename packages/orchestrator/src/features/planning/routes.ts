import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { buildCommandOn, type Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { resolveIfNamed } from '../agents/directory.js'

export const planningRoutes = ({
  tasks,
  agents,
}: Ports<'tasks' | 'agents'>): Handlers<'planTask' | 'putPlan'> => ({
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
        resolveIfNamed(agents, repoPath, call.body.assignedAgent),
        TE.map((agent) => ({
          type: 'SetPlan',
          plan: { ...call.body, assignedAgent: agent?.name ?? null },
        })),
      ),
    ),
})
