import { blocked } from '@baton/domain'
import type { Command, MergePrepared, OfType, Operation, TaskState } from '@baton/domain'
import { landMerge, prepareMerge, snapshotConflicts } from '@baton/git'
import type { Landing, MergePreparation } from '@baton/git'
import type { KeyedQueue } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import { block, mergeRequestOf } from './branches.js'
import type { OperationRun } from './operations.js'

const MERGE_TRIES = 10

type Merge = OfType<Operation, 'merge'>

const mergeOrRefusal = (
  { merged }: TaskState,
  branch: string,
  result: MergePreparation,
): Fallible<MergePrepared> => {
  switch (result.type) {
    case 'prepared':
      return TE.right({ type: 'MergePrepared', ...result.merge })
    case 'conflict': {
      const detail = `The task's changes conflict with ${branch}. An agent can resolve that.`
      return block('conflict', detail, { files: result.files })
    }
    case 'nothing_new': {
      const last = merged ? `, last in ${merged.commit.slice(0, 8)}` : ''
      return block('nothing_new', `${branch} has had all of the task's changes${last}.`)
    }
    case 'blocked':
      return block('checkout', result.message, { files: result.files })
  }
}

/** Makes the merge's commit, and records it before any branch moves. */
const prepare = (run: OperationRun, operation: Merge): Fallible<MergePrepared> => {
  const { ports, task, operationSeq, signal } = run
  const { message } = operation
  return pipe(
    mergeRequestOf(run, operation),
    TE.bindTo('request'),
    TE.bindW('result', ({ request }) => prepareMerge(ports.repos, { ...request, message }, signal)),
    TE.flatMap(({ request, result }) => mergeOrRefusal(task, request.target.branch, result)),
    TE.tap((prepared) =>
      ports.tasks.execute(task.id, { type: 'PrepareOperation', operationSeq, prepared }),
    ),
  )
}

/** Where others push to the same remote, the merge is made again on whatever has got in first. */
const prepareAndLand = (run: OperationRun, operation: Merge, tries: number): Fallible<unknown> => {
  const { ports, task, operationSeq, prepared, signal } = run
  const land = (move: MergePrepared): Fallible<Landing> =>
    pipe(
      landMerge(ports.repos, task.repoPath, move, signal),
      TE.mapLeft((error) =>
        error.kind === 'cancelled' ? error : blocked('checkout', error.detail),
      ),
    )
  return pipe(
    prepared?.type === 'MergePrepared' ? TE.right(prepared) : prepare(run, operation),
    TE.flatMap(land),
    TE.flatMap((landing) => {
      if (landing.type === 'moved') return TE.right(null)
      const mayRetry =
        landing.type === 'overtaken' && ports.repos.isClone(task.repoPath) && tries < MERGE_TRIES
      if (!mayRetry) return block('checkout', landing.message)
      return pipe(
        run.deliver({ type: 'RetryMerge', operationSeq, error: landing.message }),
        TE.flatMap(() => ports.tasks.open(task.id, signal)),
        TE.flatMap((now) =>
          prepareAndLand({ ...run, task: now, prepared: null }, operation, tries + 1),
        ),
      )
    }),
  )
}

/** A merge that a crash cut off may have left its files in the checkout, so it finishes before a new one begins. */
const waitForPreparedMerges = ({
  ports: { tasks, repos },
  task,
  prepared,
  signal,
}: OperationRun): Fallible<unknown> => {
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
    TE.bindW('result', ({ request }) => snapshotConflicts(request, run.signal)),
    TE.flatMap(({ agent, request, result }): Fallible<Command> => {
      const { branch } = request.target
      if (result.type === 'no_conflict')
        return block('no_conflict', `The task has no conflict with ${branch}. Merge it.`)
      const { base: commit, snapshot, files: conflicts } = result
      const fact = { type: 'BaseBroughtIn', commit, snapshot, conflicts } as const
      return TE.right({
        type: 'StartResolving',
        operationSeq: run.operationSeq,
        agent,
        branch,
        fact,
      })
    }),
  )
