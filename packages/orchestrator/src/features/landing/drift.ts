// Compares a task with its base branch, and with the other tasks that have work for it.
import { findBranch, readDrift, type WorkSource } from '@baton/git'
import type { TaskSummary } from '@baton/shared'
import { limits, type Drift } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workSourceOf } from '../worktrees/locate.js'

const TASKS_COMPARED = 20

type DriftPorts = Ports<'store' | 'tasks' | 'repos'>

/** Entrants of one race are meant to overlap, and only one of them will land. */
const mayMeet = (task: LocalTask, branch: string, other: TaskSummary): boolean =>
  other.id !== task.id &&
  other.repo === task.repo &&
  other.unmerged &&
  other.status.type !== 'cancelled' &&
  (other.merged?.branch ?? other.base?.branch) === branch &&
  !(other.partOf?.kind === 'race' && other.partOf.id === task.partOf?.id)

const compare = (
  { store, tasks }: DriftPorts,
  task: LocalTask,
  { work, branch, tip }: { work: WorkSource; branch: string; tip: string },
  signal: AbortSignal,
): Fallible<Drift> => {
  const open = ({
    id,
    title,
  }: TaskSummary): Fallible<{ taskId: string; title: string; work: WorkSource }[]> =>
    pipe(
      recoverFrom('not_found', skip)(tasks.open(id, signal)),
      TE.map((other) => other && workSourceOf(other)),
      TE.map((work) => (work ? [{ taskId: id, title, work }] : [])),
    )
  return pipe(
    fromPromise(() => store.listTasks({ limit: limits.pageItems })),
    TE.map(({ items }) => ({ all: items.filter((other) => mayMeet(task, branch, other)) })),
    TE.bind('others', ({ all }) =>
      pipe(
        all.slice(0, TASKS_COMPARED),
        TE.traverseSeqArray(open),
        TE.map((found) => found.flat()),
      ),
    ),
    TE.bindW('found', ({ others }) =>
      readDrift(work, { tip, others: others.map((it) => it.work) }, signal),
    ),
    TE.map(({ all, others, found: { behind, conflicts, overlaps } }) => ({
      branch,
      behind,
      conflicts,
      overlaps: others.flatMap(({ taskId, title }, index) => {
        const files = overlaps[index] ?? []
        return files.length > 0 ? { taskId, title, files } : []
      }),
      skipped:
        Math.max(0, all.length - TASKS_COMPARED) + overlaps.filter((it) => it === null).length,
    })),
  )
}

export const driftOf = (
  ports: DriftPorts,
  task: LocalTask,
  signal: AbortSignal,
): Fallible<Drift> => {
  const work = workSourceOf(task)
  const none = { branch: null, behind: 0, conflicts: [], overlaps: [], skipped: 0 }
  const branch = work?.baseBranch
  if (!branch) return TE.right(none)
  return pipe(
    ports.repos.refresh(task.repoPath, signal),
    TE.flatMap(() => findBranch(task.repoPath, branch, signal)),
    TE.flatMap((found) =>
      found?.tip ? compare(ports, task, { work, branch, tip: found.tip }, signal) : TE.right(none),
    ),
  )
}
