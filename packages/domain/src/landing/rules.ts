import * as E from 'fp-ts/lib/Either.js'
import { tellAgent, type NewMessage, type SendingFact } from '../chat/sending.js'
import type { KeptFiles, ReviewFact } from '../review/facts.js'
import { fromOperation, operationCancelled, operationEnded, reviewRules } from '../review/rules.js'
import type { OfType } from '../stream/facts.js'
import { noObstacle, prepend, refuse, unlessRefused } from '../stream/refusal.js'
import type { Check, Decision, Refusal } from '../stream/refusal.js'
import {
  afterSetback,
  hasMoreToDo,
  landingEnded,
  operationRequested,
  type LandingFacts,
} from './advance.js'
import type { LandingFact, LandOptions, Place } from './facts.js'
import { isSamePlace } from './queue.js'
import { repairPrompt, type BaseNews } from './repair-prompt.js'
import type { LandingState, TaskLanding } from './state.js'

export const DEFAULT_REPAIRS = 2
const MOVE_TRIES = 8

type LandingDecision = Decision<LandingFact | ReviewFact | SendingFact>

/** What the effects of an attempt report. */
export type AttemptFact = OfType<
  LandingFact,
  | 'LandingPrepared'
  | 'LandingPassed'
  | 'LandingCheckChanged'
  | 'LandingSetBack'
  | 'BaseFoundGreen'
  | 'LandingHeld'
>

/** The base branch, merged into a task's files. `fact` is null where they had all of it. */
export interface BaseUpdate {
  readonly fact: OfType<ReviewFact, 'BaseBroughtIn'> | null
  readonly news: BaseNews
  readonly recipient: NewMessage['recipient']
}

const attemptIsOver = refuse('conflict', 'That attempt to land is over.')

const isMoving = ({ operation }: LandingState): boolean => operation?.operation.type === 'land'

/** A new plan to land would be taken for the landing that is just ending. */
export const mayPlanLanding = (task: LandingState): Check =>
  noObstacle(
    isMoving(task) ? 'Its commit is being put on the branch. Try again in a moment.' : null,
  )

const queuedLanding = (task: LandingState): TaskLanding | null =>
  task.landing?.stage === 'queued' && !isMoving(task) ? task.landing : null

const obstacleToLeaving = (task: LandingState): string | null => {
  if (isMoving(task)) return 'Its commit is being put on the branch, so it is too late to leave.'
  return task.landing && task.landing.stage !== 'landed' ? null : 'It is not in the merge queue.'
}

/** Takes a task out of the queue, or drops its plan to join, if that can still be done. */
export const leaveIfQueued = (task: LandingState, why: string): readonly LandingFact[] =>
  obstacleToLeaving(task) ? [] : [landingEnded('left', why)]

const afterMove = ({ attempt, entry }: TaskLanding, refusal: Refusal | null): LandingFacts => {
  if (refusal?.reason === 'overtaken') return []
  if (refusal && (refusal.reason === 'hook' || attempt.failedMoves + 1 >= MOVE_TRIES))
    return [landingEnded('failed', refusal.detail)]
  if (refusal) return [{ type: 'LandingHeld', reason: 'checkout', detail: refusal.detail }]
  const command = attempt.passed?.command
  const detail = command
    ? `It landed on ${entry?.branch} after ${command} passed on that commit.`
    : `It landed on ${entry?.branch} unchecked, since the repository has no check.`
  return [landingEnded('landed', detail, attempt.commit)]
}

/** For a task that could not join by itself, on completing or after a repair. */
const afterFailedJoin = (landing: TaskLanding, refusal: Refusal): LandingFacts => {
  const { reason, detail, files = [] } = refusal
  if (reason === 'nothing_new')
    return [
      landing.stage === 'repairing'
        ? landingEnded('failed', `The repair has left it no work to land. ${detail}`)
        : landingEnded('left', detail),
    ]
  const isUnresolved =
    landing.stage === 'repairing' && ['markers', 'unfinished'].includes(reason ?? '')
  if (!isUnresolved) return [landingEnded('failed', detail)]
  const setback = {
    cause: 'markers',
    detail: 'Its conflicts are not resolved.',
    files,
    output: '',
  } as const
  return [{ type: 'LandingSetBack', setback }, ...afterSetback(landing, setback)]
}

const afterOperation = (
  { landing, operation }: LandingState,
  refusal: Refusal | null,
): LandingFacts => {
  const type = operation?.operation.type
  const isOwn =
    type === 'land' ||
    (type === 'queue' && (landing?.stage === 'planned' || landing?.stage === 'repairing')) ||
    (type === 'update' && landing?.stage === 'repairing')
  if (!landing || !isOwn) return []
  if (refusal && operation?.cancelled) return [landingEnded('left', 'It was cancelled.')]
  if (type === 'land') return afterMove(landing, refusal)
  if (!refusal) return []
  return type === 'queue'
    ? afterFailedJoin(landing, refusal)
    : [landingEnded('failed', `${landing.detail} The repair could not begin. ${refusal.detail}`)]
}

export const landingRules = {
  /** From the effect of a `queue` operation. */
  JoinQueue: fromOperation(
    (
      task: LandingState,
      entry: { options: LandOptions; branch: string; snapshot: string },
    ): LandingDecision => {
      const { options, branch, snapshot } = entry
      if (task.operation?.cancelled) return E.left(operationCancelled)
      // The user has written meanwhile, so the files that were collected are not the last word.
      if (hasMoreToDo(task) && task.landing?.stage === 'planned')
        return E.right([operationEnded(null)])
      if (hasMoreToDo(task))
        return refuse('conflict', 'Work on the task has gone on. Land it when that is over.')
      return E.right([{ type: 'LandingQueued', options, branch, snapshot }, operationEnded(null)])
    },
  ),

  LeaveQueue: (task: LandingState): LandingDecision =>
    unlessRefused<LandingFact | ReviewFact>(
      [noObstacle(obstacleToLeaving(task))],
      ...(task.operation?.operation.type === 'queue'
        ? [{ type: 'OperationCancelled' } as const]
        : []),
      landingEnded('left', 'You took it out.'),
    ),

  NotePlace: (
    task: LandingState,
    { entrySeq, place }: { entrySeq: number; place: Place },
  ): LandingDecision => {
    const landing = queuedLanding(task)
    const isNews = landing?.entry?.seq === entrySeq && !isSamePlace(landing.place, place)
    return E.right(isNews ? [{ type: 'QueueMoved', place }] : [])
  },

  /** For a fault that is not of one attempt, such as a branch that is gone. */
  FailLanding: (
    task: LandingState,
    { entrySeq, detail }: { entrySeq: number; detail: string },
  ): LandingDecision =>
    E.right(queuedLanding(task)?.entry?.seq === entrySeq ? [landingEnded('failed', detail)] : []),

  NoteAttempt: (
    task: LandingState,
    command: { attemptSeq: number; fact: AttemptFact },
  ): LandingDecision => {
    const { attempt } = queuedLanding(task) ?? {}
    const { fact } = command
    if (attempt?.seq !== command.attemptSeq) return attemptIsOver
    // A verdict is about one commit, so a second one must not replace it.
    if (fact.type === 'LandingPrepared' && attempt.commit) return attemptIsOver
    const isKnown = fact.type === 'LandingHeld' && fact.detail === attempt.hold?.detail
    return E.right(isKnown ? [] : [fact])
  },

  /** The only way by which the queue moves a branch. */
  MoveBranch: (task: LandingState, { attemptSeq }: { attemptSeq: number }): LandingDecision => {
    const { attempt, place, entry } = queuedLanding(task) ?? {}
    const isReady = attempt?.seq === attemptSeq && attempt.passed && !attempt.setback
    if (!isReady || !attempt.commit || !entry || place?.turn !== 'next' || task.operation)
      return attemptIsOver
    const { branch, snapshot } = entry
    return E.right([
      operationRequested({ type: 'land' }),
      { type: 'MergePrepared', branch, parent: place.parent, commit: attempt.commit, snapshot },
    ])
  },

  /** From the effect of an `update` operation. A repair, or a conflict, goes to the task's conversation. */
  EndUpdate: fromOperation(
    (task: LandingState, { fact, news, recipient }: BaseUpdate): LandingDecision => {
      if (task.operation?.cancelled) return E.left(operationCancelled)
      const setback = task.landing?.stage === 'repairing' ? task.landing.attempt.setback : null
      const done = [...(fact ? [fact] : []), operationEnded(null)]
      return setback || news.conflicts.length > 0
        ? prepend(
            done,
            tellAgent(
              { ...task, seq: task.seq + done.length },
              repairPrompt(setback, news),
              recipient,
            ),
          )
        : E.right(done)
    },
  ),

  /** As the rule of `review`, with what the operation's end means for a landing. */
  EndOperation: (
    task: LandingState,
    end: { operationSeq: number; refusal: Refusal | null; kept?: KeptFiles },
  ): LandingDecision =>
    E.map((facts: readonly (ReviewFact | SendingFact)[]) => [
      ...facts,
      ...afterOperation(task, end.refusal),
    ])(reviewRules.EndOperation(task, end)),
}
