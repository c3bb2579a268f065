// Turns a message into Codex's input items.
import { limits } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Turn, UserMessage } from '../../turn/turn.js'
import { imagesOf, mentionedFiles, mentionText, typedCommand } from '../../turn/typed.js'
import { isBuiltIn, listSkills, type Skill } from './commands.js'
import type { Connection, Reply } from './json-rpc.js'

export const untypedMessage = (input: string): UserMessage => ({ input, typed: [], images: [] })

/**
 * Codex expands `$skill`, and links such as `[$name](path)` and `[@name](path)`, in any text that it
 * is sent. It looks at each item apart, so a text that is cut after the sign stays text, and the
 * model still gets every character. The parts that a person `typed` are not cut.
 */
const splitAtMentions = (
  text: string,
  typed: readonly string[],
  skills: readonly Skill[],
): readonly string[] => {
  const spans = typed.map((part) => ({ from: text.lastIndexOf(part), length: part.length }))
  const isTyped = (at: number): boolean =>
    spans.some(({ from, length }) => from >= 0 && at >= from && at < from + length)
  const isMention = (at: number): boolean =>
    text[at - 1] === '[' ||
    (text[at] === '$' && skills.some(({ name }) => text.startsWith(name, at + 1)))
  const cuts = [...text.matchAll(/[$@](?=\S)/g)]
    .filter(({ index }) => isMention(index) && !isTyped(index))
    .map(({ index }) => index + 1)
  return [0, ...cuts].map((from, at) => text.slice(from, cuts[at]))
}

/** The files that were named with `@`, as far as they fit in a prompt beside `text`. */
const mentionsThatFit = (turn: Turn, message: UserMessage): readonly string[] => {
  let room = limits.codexPromptChars - message.input.length
  return mentionedFiles(turn, message)
    .map((file) => `\n\n${mentionText(file)}`)
    .filter((text) => (room -= text.length) >= 0)
}

export const inputItems = async (
  rpc: Connection,
  turn: Turn,
  message: UserMessage,
): Reply<readonly object[]> => {
  const name = typedCommand(message)?.name
  const files = mentionsThatFit(turn, message)
  const mayNameSkill = name || [message.input, ...files].some((text) => text.includes('$'))
  const skills = mayNameSkill ? await listSkills(rpc, turn.cwd) : E.right([])
  if (E.isLeft(skills)) return skills
  const texts = [
    ...splitAtMentions(message.input, message.typed, skills.right),
    ...files.flatMap((text) => splitAtMentions(text, [], skills.right)),
  ]
  const skill = isBuiltIn(name) ? null : skills.right.find((it) => it.name === name)
  return E.right([
    ...texts.map((text) => ({ type: 'text', text })),
    ...imagesOf(turn, message).map(({ path }) => ({ type: 'localImage', path })),
    ...(skill ? [{ type: 'skill', name: skill.name, path: skill.path }] : []),
  ])
}
