import type { Agent } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { startConversation } from '../handoffs/opening.js'
import type { OfType } from '../stream/facts.js'
import { checked, noObstacle, passed, prepend, refuse } from '../stream/refusal.js'
import type { Check, Decision, Refusal } from '../stream/refusal.js'
import { statusAllows } from '../tasks/checks.js'
import { hasWorkUnderWay, worktreeNameIn, type WorkflowRun } from '../workflows/state.js'
import { conflictPrompt } from '../worktrees/conflict-prompt.js'
import type {
  KeptFiles,
  MergePrepared,
  Operation,
  OperationEnded,
  PushPrepared,
  ReviewFact,
} from './facts.js'
import { isFromFormatOne, type ReviewState, type RunningOperation } from './state.js'

const FILES_NAMED = 20

/** A 409 whose `reason` a program can act on. */
export const blocked = (
  reason: string,
  detail: string,
  more: Pick<Refusal, 'files' | 'branch'> = {},
): Refusal => {
  const { files = [] } = more
  const rest = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : ''
  const named = files.length > 0 ? ` Files: ${files.slice(0, FILES_NAMED).join(', ')}${rest}.` : ''
  return { kind: 'conflict', reason, detail: detail + named, ...more }
}

/** Refuses work that a workflow or a conflict's agent left half done. */
export const workIsFinished = (task: ReviewState): Check => {
  const { workflow, status, conflicts } = task
  const hasUnmergedWork = (run: WorkflowRun): boolean =>
    task.parallelWorktrees.some(
      (it) => it.conflicts === null && it.name.startsWith(worktreeNameIn(run, '')),
    )
  if (workflow?.stage === 'stopped' && hasUnmergedWork(workflow))
    return E.left(
      blocked(
        'unfinished',
        'The workflow stopped before all its parallel work was merged back. Resume it first.',
      ),
    )
  const detail = 'The agent that had the conflicts did not finish. Resume it first.'
  return conflicts.length > 0 && (status.type === 'failed' || status.type === 'cancelled')
    ? E.left(blocked('unfinished', detail, { files: conflicts }))
    : passed
}

export const mayDelete = (task: ReviewState): Check => {
  const stopping = hasWorkUnderWay(task)
    ? 'The task is still stopping. Try again in a moment.'
    : null
  const operating =
    task.operation && 'git is still at work on the task. Wait for that, or cancel it.'
  return checked([statusAllows(task, 'delete')], () => noObstacle(stopping ?? operating))
}

const mayBegin = (task: ReviewState, { type }: Operation): Check =>
  type === 'free'
    ? mayDelete(task)
    : checked([statusAllows(task, type === 'resolve' ? 'start' : type)], () =>
        task.openHandoffs.length > 0 || task.operation
          ? refuse('conflict', 'The task is still busy. Try again in a moment.')
          : passed,
      )

/** Makes a rule for a command from the effect of the operation that began at `operationSeq`. */
const fromOperation =
  <Fields>(rule: (task: ReviewState, command: Fields) => Decision<ReviewFact | HandoffFact>) =>
  (
    task: ReviewState,
    command: { operationSeq: number } & Fields,
  ): Decision<ReviewFact | HandoffFact> =>
    task.operation?.seq === command.operationSeq
      ? rule(task, command)
      : refuse('conflict', 'That operation is over.')

const ended = (refusal: Refusal | null, kept: KeptFiles | null = null): OperationEnded => ({
  type: 'OperationEnded',
  refusal,
  kept,
})

/** The line in the history for a prepared merge, and for a prepared push that has failed. */
const endOfPrepared = ({ operation }: ReviewState, error: string | null): readonly ReviewFact[] => {
  const prepared = operation?.prepared
  if (prepared?.type === 'MergePrepared')
    return [{ type: 'MergeEnded', branch: prepared.branch, commit: prepared.commit, error }]
  return prepared && error !== null ? [{ type: 'PushFailed', remote: prepared.remote, error }] : []
}

export const operationCancelled = blocked(
  'cancelled',
  'It was cancelled, and no branch of yours was changed.',
)

export const reviewRules = {
  RequestOperation: (
    task: ReviewState,
    { operation, request }: Pick<RunningOperation, 'operation' | 'request'>,
  ): Decision<ReviewFact> =>
    checked([mayBegin(task, operation)], () =>
      E.right([{ type: 'OperationRequested', operation, request }]),
    ),

  /** The last moment at which a cancel is sure to leave every branch as it was. */
  PrepareOperation: fromOperation(
    (task, { prepared }: { prepared: MergePrepared | PushPrepared }) =>
      task.operation?.cancelled ? E.left(operationCancelled) : E.right([prepared]),
  ),

  /** Another commit reached the branch first. The merge is made again, unless the task has moved on. */
  RetryMerge: fromOperation((task, { error }: { error: string }) =>
    task.operation && !isFromFormatOne(task.operation) && !hasWorkUnderWay(task)
      ? E.right(endOfPrepared(task, error))
      : E.left(blocked('checkout', error)),
  ),

  /** A push counts as made even when the pull request that was to follow it is refused. */
  EndPush: fromOperation((task, end: { pullRequest: string | null; refusal: Refusal | null }) => {
    const push = task.operation?.prepared
    if (push?.type !== 'PushPrepared') return refuse('conflict', 'No push has been prepared.')
    const { remote, commit } = push
    return E.right([
      { type: 'Pushed', remote, commit, pullRequest: end.pullRequest },
      ended(end.refusal),
    ])
  }),

  /** Puts the conflicts in the task's files, and starts an agent on them. */
  StartResolving: fromOperation(
    (
      task,
      command: { agent: Agent; branch: string; fact: OfType<ReviewFact, 'BaseBroughtIn'> },
    ) => {
      if (task.operation?.cancelled) return E.left(operationCancelled)
      const { agent, branch, fact } = command
      const prompt = conflictPrompt(`the branch ${branch}`, fact.conflicts)
      return checked([statusAllows(task, 'start')], () =>
        prepend([fact, ended(null)], startConversation(task, { role: 'lead', agent }, prompt)),
      )
    },
  ),

  EndOperation: fromOperation((task, end: { refusal: Refusal | null; kept?: KeptFiles }) =>
    E.right([...endOfPrepared(task, end.refusal?.detail ?? null), ended(end.refusal, end.kept)]),
  ),
}
