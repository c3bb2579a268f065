// Snapshots that are taken between turns.
import type { TaskState } from '@baton/domain'
import { isUpToDate, takeSnapshot, type Worktree } from '@baton/git'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Fallible } from '../../engine/failure.js'
import type { Tasks } from '../../ports/tasks.js'
import { worktreeOf, type WorktreeId } from './locate.js'

/** Records a snapshot that follows the worktree's latest, unless a worker has sent a newer one meanwhile. */
export const recordSnapshot = (
  tasks: Tasks,
  { taskId, name }: WorktreeId,
  { snapshot: previous }: Worktree,
  take: Fallible<string>,
): Fallible<TaskState> =>
  TE.flatMap(take, (snapshot) =>
    tasks.execute(taskId, { type: 'ReplaceSnapshot', worktree: name, previous, snapshot }),
  )

/** Records what a workflow's own code has written in this server's folder, for other machines to see. */
export const recordLocalEdits = (
  tasks: Tasks,
  id: WorktreeId,
  signal: AbortSignal,
): Fallible<unknown> =>
  TE.flatMap(tasks.open(id.taskId, signal), (task): Fallible<unknown> => {
    const worktree = worktreeOf(task, id.name)
    return worktree && isUpToDate(worktree)
      ? recordSnapshot(tasks, id, worktree, takeSnapshot(worktree, 'step', signal))
      : skip
  })
