import { summarizeChanges } from '@baton/git'
import type { DiffSize } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workSourceOf } from './locate.js'

/**
 * The size of the task's whole diff, if its files are a snapshot of the worktree `name`. Null for a
 * parallel worktree, and when git cannot tell.
 */
export const measureDiff = async (
  task: LocalTask,
  name: string | null,
  snapshot: string | null,
  signal: AbortSignal,
): Promise<DiffSize | null> => {
  const work = workSourceOf(task)
  if (!work || name !== null) return null
  if (task.measured?.snapshot === snapshot) return task.measured.size
  const summary = await summarizeChanges(work, work.base, snapshot, signal)()
  if (E.isLeft(summary) || !summary.right) return null
  const { count, additions, deletions } = summary.right
  return { count, additions, deletions }
}
