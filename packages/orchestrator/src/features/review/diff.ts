import { findHandoff, latestSnapshot } from '@baton/domain'
import { readDiff } from '@baton/git'
import type { Diff, Routes } from '@baton/shared'
import type { QueryOf } from '@baton/shared/internal'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import type { LocalTask } from '../../ports/tasks.js'
import { worktreeOf } from '../worktrees/locate.js'

type DiffQuery = QueryOf<Routes['diff']>

/** What a task or one of its handoffs has changed. Until that has ended, it is read from the folder. */
export const diffOf = (
  task: LocalTask,
  { handoffIndex, ...query }: DiffQuery,
  signal: AbortSignal,
): Fallible<Diff> => {
  const handoff = findHandoff(task, handoffIndex ?? null)
  if (handoffIndex !== undefined && !handoff)
    return fail('not_found', `The task has no handoffIndex ${handoffIndex}.`)
  const from = handoff ? handoff.record.snapshots.before : task.base?.commit
  if (!from) return TE.right({ files: [] })
  const name = handoff?.worktree ?? null
  const to = handoff?.record.snapshots.after ?? latestSnapshot(task, name) ?? from
  const worktree = handoff?.record.outcome ? null : worktreeOf(task, name)
  return TE.bindTo('files')(readDiff(task.repoPath, { ...query, from, to, worktree }, signal))
}
