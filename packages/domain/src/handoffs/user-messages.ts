// The user's messages on their way into a prompt or a running turn.
import type { Attachment } from '@baton/shared'
import { imageTypeOf } from '@baton/shared/internal'
import { hasSameSettings } from '../models/choice.js'
import { findNewest } from '../stream/stack.js'
import { attachmentsText, paragraphs } from './prompts.js'
import { isEventStream, talksToUser } from './queries.js'
import type { Handoff, HandoffsState, QueuedMessage } from './state.js'
import type { TurnMessage } from './values.js'

const beginsWithSlash = (text: string): boolean => /^\s*\//.test(text)

/** Whether it may be a program's command, which must be sent by itself and cannot join a turn. */
export const mayBeCommand = ({ text, typed }: QueuedMessage): boolean =>
  typed && beginsWithSlash(text)

/** The first messages that can share a prompt. */
export const nextBatch = (messages: readonly QueuedMessage[]): readonly QueuedMessage[] => {
  const command = messages.findIndex(mayBeCommand)
  return command < 0 ? messages : messages.slice(0, Math.max(1, command))
}

export const textsOf = (messages: readonly QueuedMessage[]): readonly string[] =>
  messages.map(({ text }) => text)

/** Every message that no agent has been given yet, oldest first. */
export const pendingMessages = (task: HandoffsState): readonly QueuedMessage[] =>
  [...task.queuedMessages, ...task.openHandoffs.flatMap(({ steers }) => steers)].sort(
    (a, b) => a.seq - b.seq,
  )

/** Puts messages that were meant for a turn among those that wait. */
export const requeue = (task: HandoffsState, steers: readonly QueuedMessage[]): QueuedMessage[] =>
  [...task.queuedMessages, ...steers.map((it) => ({ ...it, steers: null }))].sort(
    (a, b) => a.seq - b.seq,
  )

/**
 * Whether its next turn gets the queued messages. They need a new handoff when another model has
 * been picked, and for an event-stream program, which gets each in a run of its own.
 */
export const takesQueuedMessages = (task: HandoffsState, handoff: Handoff): boolean => {
  const { role, agent, stopReason } = handoff
  if (isEventStream(agent)) return false
  // The user writes to the agent that they have just interrupted, whoever gave it its job.
  if (!talksToUser(role)) return stopReason === 'interrupt'
  return hasSameSettings(agent, task.mainAgent?.agent ?? agent)
}

const untoldAttachments = (task: HandoffsState, handoff: Handoff | null): readonly Attachment[] =>
  task.attachments.filter(
    ({ path }) =>
      handoff !== null &&
      !handoff.record.instructions.includes(path) &&
      !findNewest(handoff.transcript, ({ text }) => text.includes(path)),
  )

/** The messages, and any attachment that this conversation has not been told of. */
export const newsFromUser = (
  task: HandoffsState,
  handoff: Handoff | null,
  messages: readonly QueuedMessage[],
): string => paragraphs(...textsOf(messages), attachmentsText(untoldAttachments(task, handoff)))

/** What may be expanded in a prompt. `told` is the text in which it names attachments for the first time. */
export const typedIn = (
  { attachments }: HandoffsState,
  news: string,
  typedTexts: readonly string[],
  told = news,
): Handoff['expandable'] => {
  // A fork may have another prompt, in which a typed text is at most a part of some other text.
  const isWhole = (text: string): boolean => `\n\n${news}\n\n`.includes(`\n\n${text}\n\n`)
  const parts = [...new Set(typedTexts)].filter(isWhole)
  const [command] = parts.filter(beginsWithSlash)
  const images = attachments.filter(({ path }) => imageTypeOf(path) && told.includes(path))
  return {
    typed: command === undefined ? parts : [command],
    images: parts.length > 0 ? images.map(({ path }) => path) : [],
  }
}

export const untyped = (message: QueuedMessage): QueuedMessage => ({ ...message, typed: false })

export const typedTextsOf = (messages: readonly QueuedMessage[]): readonly string[] =>
  textsOf(messages.filter(({ typed }) => typed))

/** A message as its running turn is offered it. */
export const steerFor = (
  task: HandoffsState,
  handoff: Handoff,
  message: QueuedMessage,
): TurnMessage => {
  const input = newsFromUser(task, handoff, [message])
  const attachments = untoldAttachments(task, handoff)
  const expandable = typedIn(task, input, typedTextsOf([message]))
  return { type: 'steer', seq: message.seq, input, attachments, ...expandable }
}
