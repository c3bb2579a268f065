import { findHandoff, type Handoff } from '@baton/domain'
import { NO_TREE, readDiff } from '@baton/git'
import type { Diff, Routes } from '@baton/shared'
import { CommitId, type QueryOf } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Failure, type Fallible } from '../../engine/failure.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workSourceOf } from '../worktrees/locate.js'
import { targetOf } from './branches.js'

type DiffQuery = QueryOf<Routes['diff']>

const findSlip = ({ handoffIndex, unmerged, since }: DiffQuery): string | null => {
  const asked = [handoffIndex !== undefined, unmerged, since].filter(Boolean)
  if (asked.length > 1) return 'Give only one of handoffIndex, unmerged and since.'
  return since === undefined || CommitId.is(since)
    ? null
    : 'since must be the whole "tree" of an earlier diff.'
}

/** Whether it has run, and a snapshot from its beginning or its end is missing. */
const lacksSnapshot = ({ record }: Handoff): boolean => {
  const { startedAt, outcome, changed, snapshots } = record
  const lacksEnd = outcome !== null && changed === null && snapshots.after === snapshots.before
  return startedAt !== null && (snapshots.before === null || lacksEnd)
}

/**
 * What a task or one of its handoffs has changed. Until that has ended, it is read from the folder.
 * `seenTrees` is a folder that keeps what was read that way, for a later `since`.
 */
export const diffOf = (
  task: LocalTask,
  query: DiffQuery,
  signal: AbortSignal,
  seenTrees?: string,
): Fallible<Diff> => {
  const { handoffIndex, unmerged, into = null, path, patches, since } = query
  const handoff = findHandoff(task, handoffIndex ?? null)
  if (handoffIndex !== undefined && !handoff)
    return fail('not_found', `The task has no handoffIndex ${handoffIndex}.`)
  const slip = findSlip(query)
  if (slip) return fail('malformed', slip)
  const work = workSourceOf(task, handoff?.worktree)
  if (!work && since)
    return fail('not_found', 'The task has no files yet, so there is no earlier diff.')
  if (work && handoff && lacksSnapshot(handoff))
    return fail(
      'conflict',
      `Baton lacks a snapshot of handoff ${handoffIndex}, so its changes cannot be shown.`,
    )
  const { before, after } = handoff?.record.snapshots ?? {}
  if (!work || before === null) return TE.right({ files: [], tree: null, conflicts: [] })
  const to = handoff?.record.outcome ? (after ?? work.snapshot ?? before) : undefined
  const request = { from: before, to, path, patches, without: handoff?.handEdits, since, seenTrees }
  return pipe(
    TE.flatMap(unmerged ? targetOf({ task, signal }, into) : TE.right(undefined), (target) =>
      readDiff(work, { ...request, target }, signal),
    ),
    TE.mapLeft((it: Failure): Failure =>
      it.reason === NO_TREE ? { ...it, kind: 'not_found' } : it,
    ),
  )
}
