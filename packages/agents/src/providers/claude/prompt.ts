// The messages that Claude Code is sent. It expands `/command` and `@file` in any message that is
// not marked `client_composed`, and cannot be told which part of one a person typed.
import { randomUUID } from 'node:crypto'
import type { Turn, UserMessage } from '../../turn/turn.js'
import { imagesOf, mentionedFiles, mentionText, typedCommand } from '../../turn/typed.js'

/** A mention, a command or skill, or the keyword that starts one of Claude Code's workflows. */
const EXPANDABLE = /@|(^|\s)\/|ultracode/i

export interface UserLine {
  readonly type: 'user'
  readonly uuid: string
  readonly message: { readonly role: 'user'; readonly content: readonly object[] }
  readonly client_composed?: true
  readonly shouldQuery?: false
}

const userLine = (content: readonly object[]): UserLine => ({
  type: 'user',
  uuid: randomUUID(),
  message: { role: 'user', content },
})

const textBlocks = (...texts: readonly string[]): readonly object[] =>
  texts.filter(Boolean).map((text) => ({ type: 'text', text }))

const imageBlocks = (turn: Turn, message: UserMessage): readonly object[] =>
  imagesOf(turn, message).map(({ mimeType, base64 }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mimeType, data: base64 },
  }))

/** Adds Baton's words to the conversation, with no call of the model. */
export const noteLine = (...texts: readonly string[]): UserLine => ({
  ...userLine(textBlocks(...texts)),
  client_composed: true,
  shouldQuery: false,
})

/** If `literal` holds anything expandable, the program expands nothing, and Baton reads the mentions. */
const messageLine = (
  turn: Turn,
  message: UserMessage,
  preface: string,
  literal: string,
): UserLine => {
  const isComposed = EXPANDABLE.test(literal)
  const files = isComposed ? mentionedFiles(turn, message).map(mentionText) : []
  const texts = textBlocks(preface, ...files, message.input)
  const line = userLine([...imageBlocks(turn, message), ...texts])
  return isComposed ? { ...line, client_composed: true } : line
}

/** The lines that begin a turn. */
export const promptLines = (turn: Turn): readonly UserLine[] => {
  const { input, typed, preface } = turn
  const command = typedCommand(turn)
  if (!command) {
    const untyped = typed.reduce((rest, part) => rest.replace(part, '\n'), input)
    // A leading slash that is no command begins a path.
    const literal = /^\s*\//.test(input) ? input : `${preface}\n${untyped}`
    return [messageLine(turn, turn, preface, literal)]
  }
  // Baton's words go ahead, since a command such as /compact drops the rest of its message.
  const note = preface || command.context ? [noteLine(preface, command.context)] : []
  return [...note, userLine([...imageBlocks(turn, turn), ...textBlocks(command.text)])]
}

/** Claude Code reads no mention in a message that joins a running turn, so Baton reads them all. */
export const steerLine = (turn: Turn, steer: UserMessage): UserLine =>
  messageLine(turn, steer, '', steer.input)
