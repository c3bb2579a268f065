import type { Agent } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { noJobIsOpen } from '../handoffs/checks.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { startConversation } from '../handoffs/opening.js'
import type { OfType } from '../stream/facts.js'
import {
  checked,
  noObstacle,
  passed,
  prepend,
  Refusal,
  refuse,
  unlessRefused,
} from '../stream/refusal.js'
import type { Check, Decision } from '../stream/refusal.js'
import { statusAllows } from '../tasks/state.js'
import { hasWorkUnderWay, worktreeNameIn, type WorkflowRun } from '../workflows/state.js'
import { mergePrompt } from '../worktrees/conflict-prompt.js'
import type { KeptFiles, Operation, OperationEnded, Prepared, ReviewFact } from './facts.js'
import { isFromFormatOne, type ReviewState, type RunningOperation } from './state.js'

const FILES_NAMED = 20

/** A 409 whose `reason` a program can act on. */
export const blocked = (reason: string, detail: string, more: Partial<Refusal> = {}): Refusal => ({
  kind: 'conflict',
  reason,
  detail,
  ...more,
})

/** Refuses work that a workflow or a conflict's agent left half done. */
export const workIsFinished = (task: ReviewState): Check => {
  const { workflow, status, conflicts } = task
  const hasUnmergedWork = (run: WorkflowRun): boolean =>
    task.parallelWorktrees.some(
      (it) => it.conflicts === null && it.name.startsWith(worktreeNameIn(run, '')),
    )
  const unfinished = (why: string, files?: readonly string[]): Check =>
    E.left(blocked('unfinished', `${why} Resume it first.`, { files }))
  if (workflow?.stage === 'stopped' && hasUnmergedWork(workflow))
    return unfinished('The workflow stopped before all its parallel work was merged back.')
  return conflicts && (status.type === 'failed' || status.type === 'cancelled')
    ? unfinished('The agent that had the conflicts did not finish.', conflicts.files)
    : passed
}

export const mayDelete = (task: ReviewState): Check => {
  const busy = hasWorkUnderWay(task)
    ? 'The task is still stopping. Try again in a moment.'
    : task.operation && 'git is still at work on the task. Wait for that, or cancel it.'
  return checked([statusAllows(task, 'delete'), noJobIsOpen(task)], () => noObstacle(busy))
}

type ReviewDecision = Decision<ReviewFact | HandoffFact>

const mayBegin = (task: ReviewState, { type }: Operation): Check => {
  const busy = 'The task is still busy. Try again in a moment.'
  if (type === 'free') return mayDelete(task)
  // A rewind has rules of its own, and closes the handoffs that are open.
  if (type === 'rewind') return noObstacle(task.operation && busy)
  const action =
    type === 'resolve' ? 'start' : type === 'queue' ? 'land' : type === 'fetch' ? 'update' : type
  return checked([statusAllows(task, action), noJobIsOpen(task)], () =>
    noObstacle(task.openHandoffs.length > 0 || task.operation ? busy : null),
  )
}

/** Makes a rule for a command from the effect of the operation that began at `operationSeq`. */
export const fromOperation =
  <Fields, State extends ReviewState = ReviewState, Fact = ReviewFact | HandoffFact>(
    rule: (task: State, command: Fields) => Decision<Fact>,
  ) =>
  (task: State, command: { operationSeq: number } & Fields): Decision<Fact> =>
    task.operation?.seq === command.operationSeq
      ? rule(task, command)
      : refuse('conflict', 'That operation is over.')

export const operationEnded = (
  refusal: Refusal | null,
  kept: KeptFiles | null = null,
): OperationEnded => ({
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

const NOTHING_CHANGED = 'It was cancelled, and no branch of yours was changed.'

export const operationCancelled = blocked('cancelled', NOTHING_CHANGED)

/** What the user is told of a failure: how far a cancelled operation got, and the files in the way. */
const explain = ({ operation }: ReviewState, failure: Refusal): Refusal => {
  const { kind, detail, files = [] } = failure
  const branch = operation?.prepared?.branch
  const unsure = `It was cancelled while git was updating ${branch}. Check whether that branch has changed.`
  if (kind === 'cancelled' && operation?.operation.type === 'rewind')
    return blocked(
      'cancelled',
      'It was cancelled. If the history has the rewind, it stands, and can be undone.',
    )
  if (kind === 'cancelled') return blocked('cancelled', branch ? unsure : NOTHING_CHANGED)
  const rest = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : ''
  const named = files.length > 0 ? ` Files: ${files.slice(0, FILES_NAMED).join(', ')}${rest}.` : ''
  // Encoding drops a fault's `cause`, which cannot be stored.
  return Refusal.encode({ ...failure, detail: detail + named })
}

type Resolving = { agent: Agent; branch: string; fact: OfType<ReviewFact, 'BaseBroughtIn'> }

export const reviewRules = {
  RequestOperation: (
    task: ReviewState,
    { operation, request }: Pick<RunningOperation, 'operation' | 'request'>,
  ): ReviewDecision =>
    unlessRefused([mayBegin(task, operation)], { type: 'OperationRequested', operation, request }),

  /** What git found when the task was at `seq`. It is dropped if the task has changed since. */
  NoteStanding: (
    task: ReviewState,
    { seq, unmerged, unpushed }: Pick<ReviewState, 'seq' | 'unmerged' | 'unpushed'>,
  ): ReviewDecision => {
    const isNews = seq === task.seq && (unmerged !== task.unmerged || unpushed !== task.unpushed)
    return E.right(isNews ? [{ type: 'StandingNoted', unmerged, unpushed }] : [])
  },

  /** The last moment at which a cancel is sure to leave every branch as it was. */
  PrepareOperation: fromOperation((task, { prepared }: { prepared: Prepared }) =>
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
    const pushed = { type: 'Pushed', remote, commit, pullRequest: end.pullRequest } as const
    return E.right([pushed, operationEnded(end.refusal && explain(task, end.refusal))])
  }),

  /** Puts the conflicts in the task's files, and starts an agent on them. */
  StartResolving: fromOperation((task, { agent, branch, fact }: Resolving) => {
    if (task.operation?.cancelled) return E.left(operationCancelled)
    const prompt = mergePrompt(branch, fact.conflicts)
    return checked([statusAllows(task, 'start')], () =>
      prepend(
        [fact, operationEnded(null)],
        startConversation(task, { role: 'lead', agent }, prompt),
      ),
    )
  }),

  EndOperation: fromOperation((task, end: { refusal: Refusal | null; kept?: KeptFiles }) => {
    const refusal = end.refusal && explain(task, end.refusal)
    return E.right([
      ...endOfPrepared(task, refusal?.detail ?? null),
      operationEnded(refusal, end.kept),
    ])
  }),
}
