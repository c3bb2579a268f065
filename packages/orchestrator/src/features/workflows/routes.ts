import { phasesOf } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise } from '../../engine/failure.js'
import { DEFAULT_PAGE_ITEMS, defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { requestedRepo } from '../repositories/find.js'
import { phaseData } from './phase-data.js'

type WorkflowPorts = Ports<'tasks' | 'store' | 'workflows' | 'repos' | 'server'>

export const workflowRoutes = defineRoutes((ports: WorkflowPorts) => ({
  listWorkflows: ({ query, signal }) =>
    pipe(
      requestedRepo(ports, query.repo, signal),
      TE.flatMap(ports.workflows.list),
      TE.map(({ workflows, skipped }) => ({ items: workflows.map(({ info }) => info), skipped })),
      TE.map((list) => ({ ...list, next: null })),
    ),

  phases: ({ params: { id }, query: { cursor = '0', limit = DEFAULT_PAGE_ITEMS } }) =>
    TE.flatMap(ports.tasks.read(id), (task) =>
      fromPromise(async () => {
        const end = Number(cursor) + limit
        const phases = phasesOf(task).slice(Number(cursor), end)
        const items = await Promise.all(phases.map((phase) => phaseData(ports.store, id, phase)))
        return { items, next: end < task.phaseCount ? String(end) : null }
      }),
    ),
}))
