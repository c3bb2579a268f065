import { DEFAULT_REPAIRS, isAtWork, toTask, type TaskState } from '@baton/domain'
import { restoreWorktree } from '@baton/git'
import type { TaskSummary } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { findCheckout } from '../repositories/find.js'
import { runOperation, type RequestPorts } from '../review/operations.js'
import { requestOf } from '../review/routes.js'
import { inWorktree, worktreeOf } from '../worktrees/locate.js'
import { driftOf } from './drift.js'
import { listQueued } from './watch.js'

const PLACE_WAIT_MS = 2000

/** By queue, and in each by place. A task that is being repaired has none, and comes last. */
const inQueueOrder = (a: TaskSummary, b: TaskSummary): number =>
  `${a.repo} ${a.landing?.branch}`.localeCompare(`${b.repo} ${b.landing?.branch}`) ||
  (a.landing?.position ?? Number.MAX_SAFE_INTEGER) -
    (b.landing?.position ?? Number.MAX_SAFE_INTEGER)

export const landingRoutes = defineRoutes(
  (ports: RequestPorts & Ports<'repos' | 'server' | 'workers'>) => {
    const { tasks, store, repos } = ports

    /** One that is held may join afresh, for the user may have mended the cause where Baton cannot see it. */
    const refuseIfQueued = ({ landing }: TaskState): Fallible<unknown> =>
      landing?.stage === 'queued' && !landing.attempt.hold
        ? fail('conflict', 'The task is in the merge queue already.')
        : skip

    const withPlace = (task: TaskState): Fallible<TaskState> =>
      pipe(
        tasks.waitUntil(
          task.id,
          ({ landing }) => landing?.stage !== 'queued' || landing.place !== null,
          AbortSignal.timeout(PLACE_WAIT_MS),
        ),
        TE.orElse(() => TE.right(task)),
      )

    /** A folder is brought up to date when it is next used, and the user may be about to look into it. */
    const updateFolder = (task: TaskState, signal: AbortSignal): Fallible<unknown> => {
      if (isAtWork(task) || task.worktreeFreed || ports.workers) return skip
      const restore = TE.flatMap(tasks.open(task.id, signal), (now): Fallible<unknown> => {
        const worktree = worktreeOf(now)
        return worktree ? restoreWorktree(worktree, signal) : skip
      })
      return inWorktree(ports, { taskId: task.id, name: null }, restore, signal)
    }

    return {
      landTask: (call) => {
        const { repairs = DEFAULT_REPAIRS, noVerify = false } = call.body
        return pipe(
          tasks.read(call.params.id),
          TE.tap(refuseIfQueued),
          TE.flatMap((task) =>
            runOperation(ports, call, {
              type: 'queue',
              ...requestOf(task, call.body),
              repairs,
              noVerify,
            }),
          ),
          TE.flatMap(({ task }) => withPlace(task)),
          TE.map(toTask),
        )
      },

      leaveQueue: (call) => runCommandOn(tasks, call, { type: 'LeaveQueue' }),

      listQueue: ({ query, signal }) =>
        pipe(
          query.repo ? TE.map(repos.addressOf)(findCheckout(ports, query.repo, signal)) : skip,
          TE.flatMap((repo: string | null) =>
            pipe(
              listQueued(store),
              TE.map((all) => all.filter((it) => it.repo === (repo ?? it.repo)).sort(inQueueOrder)),
            ),
          ),
          TE.bindTo('items'),
        ),

      getDrift: ({ params, signal }) =>
        TE.flatMap(tasks.open(params.id, signal), (task) => driftOf(ports, task, signal)),

      updateTask: (call) =>
        pipe(
          tasks.read(call.params.id),
          TE.flatMap((task) =>
            runOperation(ports, call, { type: 'update', ...requestOf(task, call.body) }),
          ),
          TE.tap(({ task }) => updateFolder(task, call.signal)),
          TE.map(({ task }) => toTask(task)),
        ),
    }
  },
)
