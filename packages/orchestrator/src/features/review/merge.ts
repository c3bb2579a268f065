import { blocked, withChoice } from '@baton/domain'
import type { Command, MergePrepared, OfType, Operation } from '@baton/domain'
import { landMerge, prepareMerge, snapshotConflicts, type GitError } from '@baton/git'
import type { KeyedQueue } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import { mergeRequestOf } from './branches.js'
import { recordPrepared, type OperationRun } from './operations.js'

const MERGE_TRIES = 10

type Merge = OfType<Operation, 'merge'>

/** Makes the merge's commit, and records it before any branch moves. */
const prepare = (run: OperationRun, operation: Merge): Fallible<MergePrepared> =>
  pipe(
    mergeRequestOf(run, operation),
    TE.flatMap((request) => prepareMerge(run.ports.repos, request, run.signal)),
    TE.flatMap((merge) => recordPrepared(run, { type: 'MergePrepared', ...merge })),
  )

/** If another commit reaches the branch first, the merge is made again on top of it. */
const prepareAndLand = (run: OperationRun, operation: Merge, tries: number): Fallible<unknown> => {
  const { ports, task, operationSeq, prepared, signal } = run
  const afterFailure = (error: GitError): Fallible<unknown> => {
    if (error.kind === 'cancelled' || error.reason === 'repository') return TE.left(error)
    if (error.reason !== 'overtaken' || tries === MERGE_TRIES)
      return TE.left(blocked('checkout', error.detail, { files: error.files }))
    return pipe(
      run.deliver({ type: 'RetryMerge', operationSeq, error: error.detail }),
      TE.flatMap(() => ports.tasks.open(task.id, signal)),
      TE.flatMap((task) => prepareAndLand({ ...run, task, prepared: null }, operation, tries + 1)),
    )
  }
  return TE.flatMap(
    prepared?.type === 'MergePrepared' ? TE.right(prepared) : prepare(run, operation),
    (move) => TE.orElseW(afterFailure)(landMerge(ports.repos, task.repoPath, move, signal)),
  )
}

/** Merges into one repository take turns in `queue`, so each begins where the last one left the branch. */
export const merge = (run: OperationRun, operation: Merge, queue: KeyedQueue): Fallible<Command> =>
  pipe(
    inQueue(queue, run.task.repoPath, prepareAndLand(run, operation, 1), run.signal),
    TE.as({ type: 'EndOperation', operationSeq: run.operationSeq, refusal: null } as const),
  )

/** Moves the branch to the commit that the merge queue has checked, or not at all. */
export const land = (run: OperationRun, queue: KeyedQueue): Fallible<Command> => {
  const { ports, task, operationSeq, prepared, signal } = run
  if (prepared?.type !== 'MergePrepared') return fail('conflict', 'No commit is ready to land.')
  return pipe(
    inQueue(queue, task.repoPath, landMerge(ports.repos, task.repoPath, prepared, signal), signal),
    TE.as({ type: 'EndOperation', operationSeq, refusal: null } as const),
  )
}

/** Begins a merge of the base branch in the task's worktree, for an agent to resolve. */
export const resolveConflicts = (
  run: OperationRun,
  operation: OfType<Operation, 'resolve'>,
): Fallible<Command> =>
  pipe(
    run.ports.agents.resolve(run.task.repoPath, operation.agentName),
    TE.map((own) => ({ agent: withChoice(own, run.task.choice) })),
    TE.bind('request', () => mergeRequestOf(run, operation)),
    TE.bindW('conflicted', ({ request }) => snapshotConflicts(request, run.signal)),
    TE.map(({ agent, request, conflicted }) => {
      const { branch } = request.target
      const fact = {
        type: 'BaseBroughtIn',
        ...conflicted,
        inProgress: true,
        isOwnBranch: false,
      } as const
      return { type: 'StartResolving', operationSeq: run.operationSeq, agent, branch, fact }
    }),
  )
