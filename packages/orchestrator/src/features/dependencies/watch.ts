// Follows the tasks that one waits for, and lets it begin when git has their work on its base branch.
import type { BaseUpdate, WatchDependencies } from '@baton/domain'
import { branchHasTask, findBranch, readStanding } from '@baton/git'
import type { TaskSummary } from '@baton/shared'
import { defaultMessage, hasEnded, isInQueue, laneOf } from '@baton/shared/internal'
import type { Dependency, DependencyState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, fromPromise, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import { firstOf, pause } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask, TaskEffectRun } from '../../ports/tasks.js'
import { updateFromBase, type UpdatePorts } from '../landing/operations.js'
import { workSourceOf } from '../worktrees/locate.js'
import { sharedBranch } from './lookup.js'
import { tipWithForgeMerges } from './forge-merges.js'

/** The user may merge by hand, which nothing tells Baton. For a clone, each look is a fetch. */
const LOOK_MS = { own: 2000, clone: 30_000, afterFailure: 10_000 }

type WatchPorts = UpdatePorts & Ports<'tasks' | 'activity'>

/** Null when only git can say. */
const stateAtAGlance = ({
  status,
  landing,
  operation,
  merged,
}: TaskSummary): DependencyState | null => {
  if (laneOf(status) === 'ready') return 'unstarted'
  if (!hasEnded(status) || isInQueue(landing) || operation) return 'working'
  if (status.type === 'completed' || merged) return null
  return laneOf(status) === 'finished' ? 'failed' : 'unlanded'
}

export const dependencyWatcher =
  (ports: WatchPorts) =>
  ({ state, signal, deliver }: TaskEffectRun<WatchDependencies>): Fallible<unknown> => {
    const { store, tasks, repos, activity } = ports
    const { id, repoPath } = tasks.locate(state)
    /** For each task, its `seq` and the branch's tip when git last found its work missing. */
    const missingAt = new Map<string, string>()

    const isOnBranch = ({ id: otherId, seq }: TaskSummary, branch: string): Fallible<boolean> =>
      pipe(
        repos.refresh(repoPath, signal),
        TE.flatMap(() => findBranch(repoPath, branch, signal)),
        TE.flatMap((found) => {
          const now = `${seq} ${found?.tip}`
          if (missingAt.get(otherId) === now) return TE.right(false)
          return pipe(
            tasks.open(otherId, signal),
            TE.map((other) => workSourceOf(other)),
            TE.flatMap((work): Fallible<{ unmerged: boolean } | null> =>
              work
                ? readStanding({ ...work, baseBranch: branch }, null, signal)
                : TE.right({ unmerged: false }),
            ),
            TE.map((standing) => standing?.unmerged === false),
            TE.tapIO((isThere) => () => isThere || missingAt.set(otherId, now)),
            recoverFrom('not_found', TE.right(false)),
          )
        }),
      )

    const lookAt = (known: Dependency, branch: string): Fallible<Dependency> => {
      if (known.state === 'met') return TE.right(known)
      return TE.flatMap(
        fromPromise(() => store.readSummary(known.taskId)),
        (other) => {
          if (!other)
            return TE.map((hasLanded: boolean): Dependency => ({
              ...known,
              state: hasLanded ? 'met' : 'deleted',
            }))(branchHasTask(repoPath, { branch, taskId: known.taskId }, signal))
          const plain = stateAtAGlance(other)
          const otherwise = ['failed', 'cancelled'].includes(other.status.type)
            ? 'failed'
            : 'unlanded'
          return pipe(
            plain ? TE.right(false) : isOnBranch(other, branch),
            TE.map((isThere): Dependency => ({
              taskId: other.id,
              title: other.title,
              state: isThere ? 'met' : (plain ?? otherwise),
            })),
          )
        },
      )
    }

    const release = (task: LocalTask, into: string): Fallible<unknown> => {
      const request = {
        into,
        from: null,
        anyway: false,
        expectTree: null,
        message: defaultMessage(task),
      }
      const pinBase = (commit: string): Fallible<unknown> => {
        const base = { branch: into, commit, leftOut: { count: 0, files: [] }, behind: null }
        return deliver({ type: 'RecordWorktree', fact: { type: 'BasePinned', base } })
      }
      return pipe(
        tipWithForgeMerges(ports, task, into, signal),
        TE.flatMap((tip): Fallible<BaseUpdate | null> => {
          if (task.worktree)
            return updateFromBase({ ports, task, signal }, request, tip ?? undefined)
          return tip ? TE.as(pinBase(tip), null) : skip
        }),
        TE.flatMap((update) => deliver({ type: 'Release', update })),
      )
    }

    const look = pipe(
      tasks.open(id, signal),
      TE.bindTo('task'),
      TE.bind('branch', ({ task }) =>
        sharedBranch(repoPath, task.base?.branch ?? task.requestedBranch, signal),
      ),
      TE.bind('seen', ({ task, branch }) =>
        TE.traverseSeqArray((it: Dependency) => lookAt(it, branch))(task.dependencies),
      ),
      TE.tap(({ seen }) => deliver({ type: 'NoteDependencies', seen })),
      TE.tap(({ task, seen, branch }) =>
        seen.every((it) => it.state === 'met') ? release(task, branch) : skip,
      ),
    )

    return async () => {
      let [told, wake] = ['', (): void => undefined]
      const unwatch = tasks.watch(({ state: changed }) => {
        const isNeeded = tasks.busy
          .get(id)
          ?.dependencies.some(({ taskId }) => taskId === changed.id)
        if (isNeeded && hasEnded(changed.status)) wake()
      })
      while (!signal.aborted) {
        const changed = new Promise<void>((resolve) => (wake = resolve))
        const seen = await look()
        if (E.isLeft(seen) && !signal.aborted && told !== seen.left.detail) {
          told = seen.left.detail
          activity.add({
            taskId: id,
            type: 'error',
            content: `Baton could not look for the work that this task needs, and will try again. ${told}`,
          })
        }
        const ms = E.isLeft(seen)
          ? LOOK_MS.afterFailure
          : repos.isClone(repoPath)
            ? LOOK_MS.clone
            : LOOK_MS.own
        await firstOf(signal, (over) => [changed, pause(ms, over)])
      }
      unwatch()
      return E.left(cancelled)
    }
  }
