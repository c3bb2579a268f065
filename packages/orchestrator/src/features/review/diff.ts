import { findHandoff } from '@baton/domain'
import { readDiff } from '@baton/git'
import type { Diff, Routes } from '@baton/shared'
import type { QueryOf } from '@baton/shared/internal'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workSourceOf } from '../worktrees/locate.js'
import { targetOf } from './branches.js'

type DiffQuery = QueryOf<Routes['diff']>

/** What a task or one of its handoffs has changed. Until that has ended, it is read from the folder. */
export const diffOf = (task: LocalTask, query: DiffQuery, signal: AbortSignal): Fallible<Diff> => {
  const { handoffIndex, unmerged, into = null, path, patches } = query
  const handoff = findHandoff(task, handoffIndex ?? null)
  if (handoffIndex !== undefined && !handoff)
    return fail('not_found', `The task has no handoffIndex ${handoffIndex}.`)
  if (handoff && unmerged) return fail('malformed', 'Give handoffIndex or unmerged, not both.')
  const work = workSourceOf(task, handoff?.worktree)
  const { before, after } = handoff?.record.snapshots ?? {}
  if (!work || before === null) return TE.right({ files: [], tree: null, conflicts: [] })
  const to = handoff?.record.outcome ? (after ?? work.snapshot ?? before) : undefined
  return TE.flatMap(unmerged ? targetOf({ task, signal }, into) : TE.right(undefined), (target) =>
    readDiff(
      work,
      { from: before, to, target, path, patches, without: handoff?.handEdits },
      signal,
    ),
  )
}
