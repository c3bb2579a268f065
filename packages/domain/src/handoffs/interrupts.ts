// What follows when the user has interrupted a turn, and its program has ended.
import { waiting } from '@baton/shared/internal'
import type { TaskFact } from '../tasks/facts.js'
import type { HandoffFact } from './facts.js'
import {
  handoffClosed,
  pause,
  settleUnlessMessaged,
  turnQueued,
  withLastRequest,
} from './next-turn.js'
import { notices, paragraphs, unreportedResults } from './prompts.js'
import { isEventStream, talksToUser } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'
import { takesQueuedMessages } from './user-messages.js'
import type { Intent } from './values.js'

/** Whether a call of one of Baton's tools is acted on in spite of an interrupt. None starts an agent. */
const outlastsInterrupt = (task: HandoffsState, handoff: Handoff, { type }: Intent): boolean => {
  switch (type) {
    case 'plan':
      return true
    case 'ask':
      return task.queuedMessages.length + handoff.steers.length === 0
    case 'report':
      // The verdict of an event-stream program has been shown as final already.
      return isEventStream(handoff.agent) && talksToUser(handoff.role)
    case 'handoff':
      return false
  }
}

export const isInterrupted = (task: HandoffsState, handoff: Handoff): boolean =>
  handoff.stopReason === 'interrupt' &&
  handoff.stage.type !== 'running' &&
  handoff.stage.type !== 'asking' &&
  !handoff.intents.some((intent) => outlastsInterrupt(task, handoff, intent))

/** The user's own agent has finished its handoff. Any other keeps its job, and waits for a message. */
export const afterInterrupt = (
  task: HandoffsState,
  handoff: Handoff,
): readonly (HandoffFact | TaskFact)[] => {
  const { agent, role, stage, steers, requestUnsent, session } = handoff
  const takesMessages = talksToUser(role) || takesQueuedMessages(task, handoff)
  const advice = takesMessages ? 'Tell it what to do next.' : 'Resume to run it again.'
  const detail = `You have interrupted ${agent.name}. ${advice}`
  if (talksToUser(role))
    return [
      { ...handoffClosed(handoff, 'finished'), interrupted: true },
      ...settleUnlessMessaged(task, handoff, waiting('stopped', detail)),
    ]
  // Without a session, the request is in the recap.
  const untold = paragraphs(
    requestUnsent && session && withLastRequest(notices.cutShort, handoff),
    unreportedResults(handoff),
  )
  if (steers.length > 0) return [turnQueued(task, handoff, 'steer', untold)]
  if (task.queuedMessages.length > 0 && takesMessages)
    return [turnQueued(task, handoff, 'message', untold)]
  return stage.type === 'paused' ? [] : pause(handoff, 'stopped', detail)
}
