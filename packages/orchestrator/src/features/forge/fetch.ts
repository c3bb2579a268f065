// Brings into a task's files what has reached its pull request's branches.
import type { BroughtIn, Command, Push } from '@baton/domain'
import { commitWork, fetchBranch, snapshotWithCommits, type Work } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, skip, type Fallible } from '../../engine/failure.js'
import { findRecipient } from '../landing/operations.js'
import { workOf } from '../review/branches.js'
import type { OperationRun } from '../review/operations.js'

/** The task's work, committed to its branch. */
export interface Committed {
  readonly work: Work
  readonly branch: string
  readonly commit: string
}

/** It reads the task again, since an earlier step may have changed its files. */
export const commitTask = (run: OperationRun, push: Push): Fallible<Committed> =>
  pipe(
    run.ports.tasks.open(run.task.id, run.signal),
    TE.flatMap((task) => workOf({ ...run, task }, push)),
    TE.flatMap((work) =>
      pipe(
        commitWork(
          work,
          {
            ...push,
            lastPushed: run.task.pushed?.commit ?? null,
            othersCommits: run.task.othersCommits,
          },
          run.signal,
        ),
        TE.map((tip) => ({ work, ...tip })),
      ),
    ),
  )

type Source = { readonly remote: string; readonly branch: string; readonly isOwnBranch: boolean }

/** Null if the branch has nothing new. A merge with no conflict goes on record here. */
export const bringIn = (
  { task, operationSeq, signal, deliver }: OperationRun,
  { work, commit: ours }: Committed,
  { remote, branch, isOwnBranch }: Source,
): Fallible<BroughtIn | null> =>
  pipe(
    fetchBranch(task.repoPath, { remote, branch, refFolder: task.id }, signal),
    TE.flatMap((theirs) =>
      theirs ? snapshotWithCommits(work, { ours, theirs, branch }, signal) : skip,
    ),
    TE.map((merged): BroughtIn | null => {
      if (!merged) return null
      const { commits, ...files } = merged
      const fact = { type: 'BaseBroughtIn', ...files, inProgress: true, isOwnBranch } as const
      return { fact, branch, commits, conflicts: files.conflicts }
    }),
    TE.tap((brought): Fallible<unknown> =>
      brought?.conflicts.length === 0
        ? deliver({ type: 'BringInCommits', operationSeq, fact: brought.fact })
        : skip,
    ),
  )

/** The operation with which a follow-up begins. */
export const fetchForFollowUp = (run: OperationRun): Fallible<Command> => {
  const { ports, task, operationSeq, signal } = run
  const { pullRequest, lastPush } = task
  if (!pullRequest || !lastPush) return fail('conflict', 'The task has no pull request.')
  const { pushed } = pullRequest
  const message = `Follow up on #${pullRequest.number}`
  const from = (source: Source): Fallible<BroughtIn | null> =>
    TE.flatMap(
      commitTask(run, { ...lastPush, message, anyway: false, expectTree: null }),
      (committed) => bringIn(run, committed, source),
    )
  const fromBase = TE.flatMap(ports.forges.require(task.repoPath, signal), ({ remote }) =>
    from({ remote: remote ?? pushed.remote, branch: pullRequest.baseBranch, isOwnBranch: false }),
  )
  return pipe(
    from({ remote: pushed.remote, branch: pullRequest.branch, isOwnBranch: true }),
    TE.bindTo('own'),
    // git can have one merge under way. A conflict with the base then comes back in the next round.
    TE.bind('base', ({ own }) =>
      pullRequest.round?.conflictKey && !own?.conflicts.length ? fromBase : skip,
    ),
    TE.bindW('recipient', () => TE.fromTask(findRecipient(ports, task))),
    TE.map(({ own, base, recipient }) => {
      const all = [own, base].filter((it) => it !== null)
      const merged = all.filter(({ conflicts }) => conflicts.length === 0)
      const conflicted = all.find(({ conflicts }) => conflicts.length > 0) ?? null
      return { type: 'EndFetch', operationSeq, merged, conflicted, recipient }
    }),
  )
}
