import { titleOf } from '@baton/domain'
import { keyedQueue } from '@baton/process'
import type { TaskSummary } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, orFail } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import { buildCommandOn, defineRoutes } from '../../http/handler.js'
import { asDependency, readNeeded, refuseCircle } from './lookup.js'
import type { PartPorts } from './parts.js'
import { splitTask } from './split.js'

const TASKS_RELATED = 200

export const dependencyRoutes = defineRoutes((ports: PartPorts) => {
  const { store, tasks } = ports
  /** Two changes that are each in order could make a circle together. */
  const changes = keyedQueue()

  /** Those that wait for a task are looked for among the latest tasks only. */
  const relatedTo = async (first: TaskSummary): Promise<readonly TaskSummary[]> => {
    const { items: recent } = await store.listTasks({ limit: limits.pageItems })
    const found = new Map([[first.id, first]])
    for (const { id, after } of found.values()) {
      const waiting = recent.filter((it) => it.after.includes(id)).map((it) => it.id)
      for (const otherId of [...after, ...waiting].filter((it) => !found.has(it))) {
        const other = found.size < TASKS_RELATED && (await store.readSummary(otherId))
        if (other) found.set(otherId, other)
      }
    }
    return [...found.values()].sort((a, b) => a.createdAt.localeCompare(b.createdAt))
  }

  return {
    setDependencies: (call) => {
      const change = buildCommandOn(tasks, call, (task) =>
        pipe(
          readNeeded(store, task.repo, call.body.after),
          TE.tap((needed) => refuseCircle(store, { id: task.id, title: titleOf(task) }, needed)),
          TE.map((needed) => ({ type: 'SetDependencies', dependencies: needed.map(asDependency) })),
        ),
      )
      return inQueue(changes, 'all', change, call.signal)
    },

    listRelated: ({ params: { id } }) =>
      pipe(
        fromPromise(() => store.readSummary(id)),
        orFail('not_found', `There is no task with the id "${id}".`),
        TE.flatMap((task) => fromPromise(() => relatedTo(task))),
        TE.bindTo('items'),
      ),

    splitTask: (call) => splitTask(ports, call),
  }
})
