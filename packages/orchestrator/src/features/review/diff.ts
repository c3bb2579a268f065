import { join } from 'node:path'
import { findHandoff, type Handoff } from '@baton/domain'
import { NO_TREE, readDiff, type BranchTip, type DiffRequest, type WorkSource } from '@baton/git'
import type { Diff, Routes } from '@baton/shared'
import { CommitId, type QueryOf } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, skip, type Failure, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workSourceOf } from '../worktrees/locate.js'
import { targetOf } from './branches.js'

export const seenTreesFolder = ({ server }: Ports<'server'>): string =>
  join(server.dataDir, 'seen-trees')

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

/** What git is to compare, or null where there is nothing yet. `seenTrees` is as for `diffOf`. */
export const planDiff = (
  task: LocalTask,
  query: DiffQuery,
  signal: AbortSignal,
  seenTrees?: string,
): Fallible<{ readonly work: WorkSource; readonly request: DiffRequest } | null> => {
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
  if (!work || before === null) return skip
  const to = handoff?.record.outcome ? (after ?? work.snapshot ?? before) : undefined
  const request = { from: before, to, path, patches, without: handoff?.handEdits, since, seenTrees }
  return unmerged
    ? TE.map((target: BranchTip) => ({ work, request: { ...request, target } }))(
        targetOf({ task, signal }, into),
      )
    : TE.right({ work, request })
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
): Fallible<Diff> =>
  pipe(
    planDiff(task, query, signal, seenTrees),
    TE.flatMap((plan): Fallible<Diff> =>
      plan
        ? readDiff(plan.work, plan.request, signal)
        : TE.right({ files: [], tree: null, conflicts: [] }),
    ),
    TE.mapLeft((it: Failure): Failure =>
      it.reason === NO_TREE ? { ...it, kind: 'not_found' } : it,
    ),
  )
