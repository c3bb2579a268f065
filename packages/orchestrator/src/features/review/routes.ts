import { defaultAgentName, toTask } from '@baton/domain'
import type { KeptFiles, Operation, TaskState } from '@baton/domain'
import type { Routes, Task } from '@baton/shared'
import { defaultMessage, type BodyOf } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import { defineRoutes, type TaskCall } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { WorkRequest } from './branches.js'
import { diffOf, seenTreesFolder } from './diff.js'
import { cleanFinished, deleteTask } from './free.js'
import { runOperation, type RequestPorts } from './operations.js'
import { reportOf } from './report.js'
import { cleanLeftSpares } from '../worktrees/spare-notes.js'

type ReviewPorts = RequestPorts &
  Ports<'warmPrograms' | 'spares' | 'workers' | 'server' | 'snapshots'>

export const requestOf = (task: TaskState, body: BodyOf<Routes['mergeTask']>): WorkRequest => {
  const { into = null, from = null, anyway = false, expectTree = null } = body
  return { into, from, anyway, expectTree, message: body.message ?? defaultMessage(task) }
}

export const reviewRoutes = defineRoutes((ports: ReviewPorts) => {
  const { tasks } = ports
  const seenTrees = seenTreesFolder(ports)

  const operate = (call: TaskCall, operationFor: (task: TaskState) => Operation): Fallible<Task> =>
    pipe(
      tasks.read(call.params.id),
      TE.flatMap((task) => runOperation(ports, call, operationFor(task))),
      TE.map(({ task }) => toTask(task)),
    )

  return {
    diff: ({ params, query, signal }) =>
      TE.flatMap(tasks.open(params.id, signal), (task) => diffOf(task, query, signal, seenTrees)),

    report: ({ params, signal }) =>
      pipe(
        tasks.open(params.id, signal),
        TE.flatMap((task) => reportOf(task, signal)),
        TE.bindTo('markdown'),
      ),

    mergeTask: (call) =>
      operate(call, (task) => ({ type: 'merge', ...requestOf(task, call.body) })),

    resolveConflicts: (call) =>
      operate(call, (task) => ({
        type: 'resolve',
        agentName: call.body.agentName ?? defaultAgentName(task),
        ...requestOf(task, call.body),
      })),

    clean: ({ body: { dryRun = false } }) =>
      pipe(
        fromPromise(async () => {
          const programs = ports.warmPrograms?.list() ?? []
          if (!dryRun) for (const { taskId } of programs) await ports.warmPrograms?.end(taskId)
          const spares = await (ports.spares?.clean(dryRun) ?? cleanLeftSpares(ports, dryRun))
          return { programs, spares, items: await cleanFinished(ports, dryRun) }
        }),
        TE.bind('folders', () => ports.snapshots.clean(dryRun)),
      ),

    deleteTask: ({ params: { id } }) =>
      TE.map(({ keptRef, detail }: KeptFiles) => ({ id, keptRef, detail }))(deleteTask(ports, id)),
  }
})
