// Lists and reads the conversations that were held in Gemini's terminal.
import { randomUUID } from 'node:crypto'
import { clip, firstLine, jsonOrNull, match, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Exchange, ProgramQueries } from '../../../turn/queries.js'
import type { Activity } from '../../../turn/turn.js'
import { wholeCall } from '../tool-calls.js'
import { chatsIn } from './chat-files.js'
import { callOf, messagesIn, textOf, type Message } from './messages.js'

const TITLE_CHARS = 100
const Summary = struct({ $set: struct({ summary: t.string }) })
/** What Gemini itself writes in the user's name, and the commands that never reach the model. */
const NOT_A_PROMPT = /^\s*($|[/?]|<(session_context|hook_context|state_snapshot)>)/

const isPrompt = ({ type, content }: Message): boolean =>
  type === 'user' && !NOT_A_PROMPT.test(textOf(content))

const inputOf = ({ displayContent, content }: Message): string => textOf(displayContent ?? content)

const activityOf = (
  cwd: string,
  { content, thoughts, toolCalls }: Message,
): readonly Activity[] => {
  const said = (type: 'thinking' | 'text', text: string): readonly Activity[] =>
    text ? [{ type, content: text, metadata: { message: randomUUID() } }] : []
  const thinking = thoughts.map(({ subject, description }) =>
    subject ? `**${subject}**\n${description}` : description,
  )
  return [
    ...said('thinking', thinking.join('\n\n')),
    ...said('text', textOf(content)),
    ...toolCalls.flatMap((call) => wholeCall(cwd, callOf(call), JSON.stringify(call))),
  ]
}

export const exchangesIn = (cwd: string, lines: readonly string[]): readonly Exchange[] => {
  const groups: { prompt: Message; replies: Message[] }[] = []
  for (const message of messagesIn(lines))
    if (isPrompt(message)) groups.push({ prompt: message, replies: [] })
    else if (message.type === 'gemini') groups.at(-1)?.replies.push(message)
  return groups.map(({ prompt, replies }, index) => {
    const end = groups[index + 1]?.prompt.line ?? lines.length
    return {
      startedAt: prompt.timestamp,
      input: inputOf(prompt),
      output: replies.map(({ content }) => textOf(content)).findLast(Boolean) ?? '',
      model: replies.findLast(({ model }) => model)?.model ?? null,
      activity: replies.flatMap((reply) => activityOf(cwd, reply)),
      // One line can hold several messages, and no copy can end inside a line.
      checkpoint: end > prompt.line ? String(end) : null,
    }
  })
}

const titleOf = (lines: readonly string[], firstInput: string): string => {
  const line = lines.findLast((it) => it.startsWith('{"$set":') && it.includes('"summary":'))
  const summary = match(Summary, jsonOrNull(line ?? ''))?.$set.summary
  return clip(firstLine(summary ?? firstInput), TITLE_CHARS)
}

export const noSuchSession = (session: string, cwd: string): string =>
  `Gemini CLI has no conversation "${session}" that was held in ${cwd}.`

export const pastSessions: Pick<ProgramQueries, 'listSessions' | 'readSession'> = {
  listSessions: async ({ env, cwd }) => {
    const sessions = (await chatsIn(env, cwd)).flatMap(({ id: sessionId, lines }) => {
      const messages = messagesIn(lines)
      const [first, updatedAt] = [messages.find(isPrompt), messages.at(-1)?.timestamp]
      return first && updatedAt
        ? { sessionId, title: titleOf(lines, inputOf(first)), updatedAt }
        : []
    })
    return E.right(sessions.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)))
  },
  readSession: async ({ env, cwd }, session) => {
    const [chat] = await chatsIn(env, cwd, session)
    if (!chat) return E.left(noSuchSession(session, cwd))
    const exchanges = exchangesIn(cwd, chat.lines)
    return E.right({ title: titleOf(chat.lines, exchanges[0]?.input ?? ''), exchanges })
  },
}
