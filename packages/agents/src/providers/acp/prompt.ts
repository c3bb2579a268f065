// Puts a turn's input into the protocol's content blocks, so that only what a person typed is expanded.
import type { ContentBlock } from '@agentclientprotocol/sdk'
import { imagesOf, mentionedFiles, mentionText, type TypedCommand } from '../../turn/typed.js'
import type { Turn, UserMessage } from '../../turn/turn.js'

/** Programs run a message that begins like this as a command, or drop it from the conversation. */
const LOOKS_LIKE_COMMAND = /^\s*[/$?]/

export const textBlocks = (...texts: readonly string[]): ContentBlock[] =>
  texts.filter((text) => text !== '').map((text) => ({ type: 'text', text }))

const plainTextBlocks = (...texts: readonly string[]): ContentBlock[] => {
  const guard = LOOKS_LIKE_COMMAND.test(texts.join('')) ? 'A message for you:' : ''
  return textBlocks(guard, ...texts)
}

const imageBlocks = (turn: Turn, message: UserMessage): ContentBlock[] =>
  imagesOf(turn, message).map(({ mimeType, base64: data }) => ({ type: 'image', mimeType, data }))

/** The protocol has no system prompt, so the instructions go before a conversation's first message. */
export const openingOf = ({ session, instructions, preface }: Turn): readonly string[] => [
  session === null ? instructions : '',
  preface,
]

/** A message for the model, with its files and pictures. No program takes it for a command. */
export const messageBlocks = (
  turn: Turn,
  message: UserMessage,
  opening: readonly string[] = [],
): ContentBlock[] => [
  ...plainTextBlocks(...opening, message.input, ...mentionedFiles(turn, message).map(mentionText)),
  ...imageBlocks(turn, message),
]

/**
 * What must reach the model along with a command. It needs a message of its own, because a program
 * takes all of a prompt's text for the command's arguments, and may expand those.
 */
export const commandContext = (
  turn: Turn,
  message: UserMessage,
  command: TypedCommand,
): ContentBlock[] => [
  ...plainTextBlocks(...openingOf(turn), command.context),
  ...imageBlocks(turn, message),
]
