// Makes the facts that continue, pause, stop and close an open handoff.
import type { Agent, Status } from '@baton/shared'
import { byteLength, limits, type Outcome } from '@baton/shared/internal'
import type { OfType } from '../stream/facts.js'
import type { TaskFact } from '../tasks/facts.js'
import type { HandoffFact, TurnQueued } from './facts.js'
import type { retryReasons } from './handoff.js'
import { cutToFit, notices, paragraphs } from './prompts.js'
import { isEventStream, talksToUser } from './queries.js'
import { recapOf } from './retelling.js'
import type { Handoff, HandoffsState } from './state.js'
import { newsFromUser, nextBatch, takesQueuedMessages } from './user-messages.js'
import type { Recap, StopReason } from './values.js'

type Retry = (typeof retryReasons)[number]

const promptLimit = ({ provider }: Agent): number =>
  provider === 'codex' ? limits.codexPromptChars : limits.promptBytes

/** A recap of `earlier` that leaves room for `news` in the agent's prompt. */
export const recapBefore = (news: string, agent: Agent, earlier: Handoff): Recap | null =>
  recapOf(earlier.transcript, promptLimit(agent) - byteLength(news))

/** Repeats the request, since a program may not have saved it before its turn was cut short. */
export const withLastRequest = (notice: string, { request, agent }: Handoff): string =>
  paragraphs(notice, 'You were working on this:', cutToFit(request, promptLimit(agent) / 2))

/**
 * A handoff's next turn. One for the reason `steer` gets the messages that missed its last turn,
 * and any other gets the queued ones, if they are for this agent.
 */
export const turnQueued = (
  task: HandoffsState,
  handoff: Handoff,
  reason: string,
  text: string,
): TurnQueued => {
  const { index, agent, session, untoldDenial } = handoff
  const steers = reason === 'steer' ? nextBatch(handoff.steers) : []
  const takesQueue = steers.length === 0 && takesQueuedMessages(task, handoff)
  const messages = takesQueue ? nextBatch(task.queuedMessages) : []
  const hearsUser = takesQueue || steers.length > 0
  const fromUser = hearsUser ? newsFromUser(task, handoff, [...steers, ...messages]) : ''
  const bridge = text && fromUser && 'The user has written meanwhile:'
  const news = paragraphs(untoldDenial, text, bridge, fromUser)
  return {
    type: 'TurnQueued',
    handoffIndex: index,
    reason,
    recap: '',
    recapParts: session || isEventStream(agent) ? null : recapBefore(news, agent, handoff),
    news,
    delivered: messages.length,
    steered: steers.length,
  }
}

export const turnRetried = (task: HandoffsState, handoff: Handoff, reason: Retry): TurnQueued => {
  const notice = handoff.session ? withLastRequest(notices[reason], handoff) : notices[reason]
  return turnQueued(task, handoff, reason, isEventStream(handoff.agent) ? handoff.request : notice)
}

export const stopRequested = ({ index }: Handoff, reason: StopReason): HandoffFact => ({
  type: 'StopRequested',
  handoffIndex: index,
  reason,
})

export const handoffClosed = (
  { index, record }: Handoff,
  outcome: Outcome,
  error: string | null = null,
): OfType<HandoffFact, 'HandoffClosed'> => ({
  type: 'HandoffClosed',
  handoffIndex: index,
  agentName: record.agentName,
  outcome,
  error,
  outputLength: record.output.length,
  replaced: false,
  interrupted: false,
})

/** A handoff that talks to the user fails the task with it. Any other tells its caller. */
export const failHandoff = (handoff: Handoff, message: string): (HandoffFact | TaskFact)[] => {
  const closed = handoffClosed(handoff, 'failed', message)
  if (!talksToUser(handoff.role)) return [closed]
  return [closed, { type: 'TaskSettled', status: { type: 'failed', message } }]
}

/** With a message queued the task does not settle, since that message opens the next handoff. */
export const settleUnlessMessaged = (
  task: HandoffsState,
  handoff: Handoff,
  status: Status,
): readonly TaskFact[] =>
  talksToUser(handoff.role) && task.queuedMessages.length + handoff.steers.length === 0
    ? [{ type: 'TaskSettled', status }]
    : []

export const pause = (
  handoff: Handoff,
  reason: string,
  detail: string,
  until?: string,
): readonly HandoffFact[] => [
  { type: 'HandoffPaused', handoffIndex: handoff.index, reason, detail, until: until ?? null },
]
