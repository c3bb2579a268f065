// Which work goes where. Nothing is guessed: a branch that is not as it was must be named.
import { blocked, passed, workIsFinished, type OfType, type Operation } from '@baton/domain'
import { collectWork, findBranch, findRenamedBranch } from '@baton/git'
import type { BranchTip, MergeRequest, Work, WorkSource } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workSourceOf } from '../worktrees/locate.js'
import type { OperationRun } from './operations.js'

export type WorkRequest = Omit<OfType<Operation, 'merge'>, 'type'>

export type TaskWork = Pick<OperationRun, 'task' | 'signal'> & { readonly ports: Ports<'repos'> }

const askForBranch = (why: string, found?: string): Fallible<never> =>
  TE.left(blocked('base_branch', `${why} Name the branch to merge into.`, { branch: found }))

/** The branch to merge into. */
export const targetOf = (
  run: Pick<OperationRun, 'task' | 'signal'>,
  into: string | null,
): Fallible<BranchTip> => {
  const { task, signal } = run
  const { repoPath, merged, createdAt: since } = task
  const branch = into ?? task.base?.branch ?? merged?.branch
  if (!branch) return askForBranch('The task began from no branch.')
  if (branch === task.worktree?.branch)
    return fail('unusable', `${branch} is the task's own branch.`)
  const tip = TE.flatMap(findBranch(repoPath, branch, signal), (target) =>
    target ? TE.right(target) : askForBranch(`${repoPath} has no branch named ${branch}.`),
  )
  if (into) return tip
  return TE.flatMap(findRenamedBranch(repoPath, { branch, since }, signal), (renamed) => {
    if (!renamed) return tip
    return renamed === merged?.branch
      ? targetOf(run, renamed)
      : askForBranch(
          `The task began from ${branch}, which has been renamed to ${renamed}.`,
          renamed,
        )
  })
}

export const sourceOf = (task: LocalTask): Fallible<WorkSource> =>
  TE.fromNullable(blocked('nothing_new', 'No agent has worked on the task yet.'))(
    workSourceOf(task),
  )

/** All the task's files as they are now, committed or not. */
export const workOf = ({ task, signal }: TaskWork, request: WorkRequest): Fallible<Work> =>
  pipe(
    sourceOf(task),
    TE.flatMap((source) => collectWork(source, request, signal)),
    TE.tapEither(() => (request.anyway ? passed : workIsFinished(task))),
  )

export const mergeRequestOf = (run: TaskWork, request: WorkRequest): Fallible<MergeRequest> =>
  pipe(
    workOf(run, request),
    TE.bindTo('work'),
    TE.tap(() => run.ports.repos.refresh(run.task.repoPath, run.signal)),
    TE.bind('target', () => targetOf(run, request.into)),
    TE.map((found) => ({ ...request, ...found })),
  )
