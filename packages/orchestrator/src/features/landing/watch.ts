// Keeps a queued task's place up to date with the tasks ahead of it and with its branch.
import { placeInQueue, tasksAhead, type TaskState, type WatchQueue } from '@baton/domain'
import { findBranch } from '@baton/git'
import type { TaskSummary } from '@baton/shared'
import { isInQueue } from '@baton/shared/internal'
import { taskPages, type Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  cancelled,
  fromPromise,
  orFail,
  recoverFrom,
  skip,
  type Fallible,
} from '../../engine/failure.js'
import { firstOf, pause } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask, TaskEffectRun } from '../../ports/tasks.js'

/** Nothing tells Baton when a branch moves, so it looks. For a clone, each look is a fetch. */
const LOOK_MS = { own: 1000, clone: 10_000 }

type WatchPorts = Ports<'store' | 'tasks' | 'repos' | 'server'>

/** The tasks that are in any merge queue, or are being repaired for one. */
export const listQueued = (store: Store): Fallible<readonly TaskSummary[]> =>
  fromPromise(async () => {
    const queued: TaskSummary[] = []
    for await (const page of taskPages(store, { busy: true }))
      queued.push(...page.filter(({ landing }) => isInQueue(landing)))
    return queued
  })

const readAhead = ({ store, tasks }: WatchPorts, task: TaskState): Fallible<readonly TaskState[]> =>
  pipe(
    listQueued(store),
    TE.map((all) => all.filter(({ id, repo }) => repo === task.repo && id !== task.id)),
    TE.flatMap(TE.traverseSeqArray(({ id }) => recoverFrom('not_found', skip)(tasks.read(id)))),
    TE.map((others) =>
      tasksAhead(
        task,
        others.filter((it) => it !== null),
      ),
    ),
  )

const readTip = (
  { repos }: WatchPorts,
  { repoPath }: LocalTask,
  branch: string,
  signal: AbortSignal,
): Fallible<string | null> =>
  pipe(
    repos.refreshWithRetries(repoPath, signal),
    TE.flatMap(() => findBranch(repoPath, branch, signal)),
    orFail('conflict', `${repoPath} no longer has the branch ${branch}.`),
    TE.map(({ tip }) => tip),
  )

export const queueWatcher =
  (ports: WatchPorts) =>
  ({ state: { id }, effect, signal, deliver }: TaskEffectRun<WatchQueue>): Fallible<unknown> => {
    const { tasks, repos, server } = ports
    const { branch, entrySeq } = effect

    /** Gives the tasks whose next change may change its place. */
    const look = pipe(
      tasks.open(id, signal),
      TE.bindTo('task'),
      TE.bind('ahead', ({ task }) => readAhead(ports, task)),
      TE.bind('tip', ({ task, ahead }) =>
        ahead.every(({ landing }) => landing?.attempt.setback)
          ? readTip(ports, task, branch, signal)
          : skip,
      ),
      TE.let('place', ({ task, ahead, tip }) => placeInQueue(task, ahead, tip, server.maxAgents)),
      // Another server may have made the commit that this task is to build on.
      TE.tap(({ ahead, place: { parent } }): Fallible<unknown> => {
        const maker = ahead.find(({ landing }) => parent && landing?.attempt.commit === parent)
        return maker ? recoverFrom('not_found', skip)(tasks.open(maker.id, signal)) : skip
      }),
      TE.bind('own', ({ place }) => deliver({ type: 'NotePlace', entrySeq, place })),
      TE.map(({ task, own, ahead }) => ({
        watched: [own, ...ahead.slice(-server.maxAgents)],
        lookMs: repos.isClone(task.repoPath) ? LOOK_MS.clone : LOOK_MS.own,
      })),
    )

    return async () => {
      while (!signal.aborted) {
        const seen = await look()
        if (E.isLeft(seen) && signal.aborted) break
        if (E.isLeft(seen))
          return deliver({ type: 'FailLanding', entrySeq, detail: seen.left.detail })()
        const { watched, lookMs } = seen.right
        await firstOf(signal, (over) => [
          pause(lookMs, over),
          ...watched.map(({ id, seq }) => tasks.waitUntil(id, (it) => it.seq > seq, over)()),
        ])
      }
      return E.left(cancelled)
    }
  }
