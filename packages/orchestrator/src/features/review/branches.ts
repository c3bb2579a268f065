// Which work goes where. Nothing is guessed: a branch that is not as it was must be named.
import { blocked, passed, workIsFinished, type OfType, type Operation } from '@baton/domain'
import { collectWork, findBranch, findRenamedBranch } from '@baton/git'
import type { BranchTip, MergeRequest, Work } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import { worktreeOf } from '../worktrees/locate.js'
import type { OperationRun } from './operations.js'

export type Branches = Pick<OfType<Operation, 'merge'>, 'into' | 'from' | 'anyway'>

export const block = (...args: Parameters<typeof blocked>): Fallible<never> =>
  TE.left(blocked(...args))

/** The branch to merge into. */
export const targetOf = (run: OperationRun, into: string | null): Fallible<BranchTip> => {
  const { task, signal } = run
  const { repoPath, merged } = task
  const branch = into ?? task.base?.branch ?? merged?.branch
  const ask = 'Name the branch to merge into.'
  if (!branch) return block('base_branch', `The task began from no branch. ${ask}`)
  if (branch === task.worktree?.branch)
    return fail('unusable', `${branch} is the task's own branch.`)
  return pipe(
    into ? TE.right(null) : findRenamedBranch(repoPath, branch, task.createdAt, signal),
    TE.flatMap((renamed) => {
      if (renamed && renamed === merged?.branch) return targetOf(run, renamed)
      const detail = `The task began from ${branch}, which has been renamed to ${renamed}. ${ask}`
      if (renamed) return block('base_branch', detail, { branch: renamed })
      return TE.flatMap(findBranch(repoPath, branch, signal), (target) =>
        target
          ? TE.right(target)
          : block('base_branch', `${repoPath} has no branch named ${branch}. ${ask}`),
      )
    }),
  )
}

/** All the task's files as they are now, committed or not. */
export const workOf = (
  { task, signal }: OperationRun,
  { from, anyway }: Branches,
): Fallible<Work> => {
  const { id: refFolder, repoPath: repo, base, snapshot } = task
  if (!base) return block('nothing_new', 'No agent has worked on the task yet.')
  const source = worktreeOf(task) ?? {
    repo,
    path: null,
    branch: null,
    base: base.commit,
    snapshot,
    refFolder,
  }
  return TE.flatMap(collectWork(source, from, signal), (collected) => {
    switch (collected.type) {
      case 'collected':
        return TE.as(TE.fromEither(anyway ? passed : workIsFinished(task)), collected.work)
      case 'no_snapshot':
        return block('nothing_new', `${repo} has no snapshot of the task's files.`)
      case 'conflict_markers':
        return block(
          'markers',
          "The task's files still have conflict markers. Remove them, or ask the agent to.",
          { files: collected.files },
        )
      case 'other_branch': {
        const branch = collected.branch ?? 'HEAD'
        return block(
          'task_branch',
          `The task's worktree is on ${collected.branch ?? 'a detached HEAD'}, not on ${from ?? source.branch}. Switch it back, or confirm that ${branch} is the work that you mean.`,
          { branch },
        )
      }
    }
  })
}

export const mergeRequestOf = (run: OperationRun, branches: Branches): Fallible<MergeRequest> =>
  pipe(
    workOf(run, branches),
    TE.bindTo('work'),
    TE.tap(() => run.ports.repos.refresh(run.task.repoPath, run.signal)),
    TE.bind('target', () => targetOf(run, branches.into)),
    TE.let('earlierMerges', () => run.task.merges),
  )
