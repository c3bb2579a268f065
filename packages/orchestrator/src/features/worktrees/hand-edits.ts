// Finds the files that changed while no agent was at work.
import { liveRun, type TaskState } from '@baton/domain'
import { changedFiles, takeSnapshot, type Worktree } from '@baton/git'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Fallible } from '../../engine/failure.js'
import type { Tasks } from '../../ports/tasks.js'
import { workSourceOf } from './locate.js'
import { recordSnapshot } from './snapshots.js'

const FILES_NAMED = 30

/**
 * `snapshot` has just been taken of the task's own worktree, between turns. What differs from the
 * last one goes on record as edited by hand. While a workflow runs, its own code may be the writer.
 */
export const recordHandEdits = (
  tasks: Tasks,
  taskId: string,
  snapshot: string,
  signal: AbortSignal,
): Fallible<unknown> =>
  TE.flatMap(tasks.read(taskId), (task): Fallible<unknown> => {
    const [work, previous] = [workSourceOf(tasks.locate(task)), task.checkedSnapshot]
    if (!work || !previous || previous === snapshot || liveRun(task)) return skip
    return TE.flatMap(changedFiles(work, previous, snapshot, signal), (all): Fallible<unknown> => {
      const edit = { previous, snapshot, files: all.slice(0, FILES_NAMED), count: all.length }
      return all.length > 0 ? tasks.execute(taskId, { type: 'NoteHandEdits', ...edit }) : skip
    })
  })

/** Records the files of the task's own worktree between turns, with any edits by hand. */
export const recordFilesAtRest = (
  tasks: Tasks,
  taskId: string,
  { worktree, label }: { worktree: Worktree; label: string },
  signal: AbortSignal,
): Fallible<TaskState> => {
  const take = TE.tap(takeSnapshot(worktree, label, signal), (snapshot) =>
    recordHandEdits(tasks, taskId, snapshot, signal),
  )
  return recordSnapshot(tasks, { taskId, name: null }, worktree, take)
}
