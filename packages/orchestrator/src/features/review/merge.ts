import { blocked } from '@baton/domain'
import type { Command, MergePrepared, OfType, Operation, TaskState } from '@baton/domain'
import { landMerge, prepareMerge, snapshotConflicts, type GitError } from '@baton/git'
import type { KeyedQueue } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import { mergeRequestOf } from './branches.js'
import { recordPrepared, type OperationRun } from './operations.js'

const MERGE_TRIES = 10

type Merge = OfType<Operation, 'merge'>

/** Makes the merge's commit, and records it before any branch moves. */
const prepare = (run: OperationRun, { message, ...branches }: Merge): Fallible<MergePrepared> =>
  pipe(
    mergeRequestOf(run, branches),
    TE.flatMap((request) => prepareMerge(run.ports.repos, { ...request, message }, run.signal)),
    TE.flatMap((merge) => recordPrepared(run, { type: 'MergePrepared', ...merge })),
  )

/** Where others push to the same remote, the merge is made again on whatever has got in first. */
const prepareAndLand = (run: OperationRun, operation: Merge, tries: number): Fallible<unknown> => {
  const { ports, task, operationSeq, prepared, signal } = run
  const afterFailure = (error: GitError): Fallible<unknown> => {
    if (error.kind === 'cancelled') return TE.left(error)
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

/** A merge that a crash cut off may have left its files in the checkout, so it finishes before a new one begins. */
const waitForPreparedMerges = ({
  ports,
  task,
  prepared,
  signal,
}: OperationRun): Fallible<unknown> => {
  const { tasks, repos } = ports
  const isLanding = ({ repo, operation }: TaskState): boolean =>
    repo === task.repo && operation?.prepared?.type === 'MergePrepared'
  return pipe(
    prepared || repos.isClone(task.repoPath) ? [] : [...tasks.busy.values()].filter(isLanding),
    TE.traverseArray(({ id }) => tasks.waitUntil(id, (other) => !isLanding(other), signal)),
  )
}

/** Merges into one repository take turns in `queue`, so each begins where the last one left the branch. */
export const merge = (run: OperationRun, operation: Merge, queue: KeyedQueue): Fallible<Command> =>
  pipe(
    waitForPreparedMerges(run),
    TE.flatMap(() =>
      inQueue(queue, run.task.repoPath, prepareAndLand(run, operation, 1), run.signal),
    ),
    TE.as({ type: 'EndOperation', operationSeq: run.operationSeq, refusal: null } as const),
  )

/** Brings the base branch into the task's files, markers and all, for an agent to resolve. */
export const resolveConflicts = (
  run: OperationRun,
  operation: OfType<Operation, 'resolve'>,
): Fallible<Command> =>
  pipe(
    run.ports.agents.resolve(run.task.repoPath, operation.agentName),
    TE.bindTo('agent'),
    TE.bind('request', () => mergeRequestOf(run, operation)),
    TE.bindW('conflicted', ({ request }) => snapshotConflicts(request, run.signal)),
    TE.map(({ agent, request, conflicted }) => {
      const { branch } = request.target
      const fact = { type: 'BaseBroughtIn', ...conflicted } as const
      return { type: 'StartResolving', operationSeq: run.operationSeq, agent, branch, fact }
    }),
  )
