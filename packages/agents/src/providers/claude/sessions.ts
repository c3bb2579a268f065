// Lists and reads the conversations that were held in Claude Code's own terminal.
import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { createInterface } from 'node:readline'
import { clip, firstLine, jsonOrNull, match, messageOf, tagged } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { ProgramQueries } from '../../turn/queries.js'
import { exchangesOf, isCommand, typedIn } from './exchanges.js'
import { entryOf, findTranscripts, type Entry } from './transcript.js'

/** Every listed file is read through for its title. */
const MAX_LISTED = 50
const TITLE_CHARS = 120

const Title = t.union([
  tagged('custom-title', { customTitle: t.string }),
  tagged('ai-title', { aiTitle: t.string }),
])

const linesOf = (path: string): AsyncIterable<string> =>
  createInterface({ input: createReadStream(path), crlfDelay: Infinity })

/** The name that the user gave it, or the program's, or else its first message. Null with no message. */
const titleOf = async (path: string): Promise<string | null> => {
  const found = { custom: '', generated: '', message: '', command: '', hasReply: false }
  for await (const line of linesOf(path)) {
    const title = line.includes('-title"') ? match(Title, jsonOrNull(line)) : null
    if (title?.type === 'custom-title') found.custom = title.customTitle
    if (title?.type === 'ai-title') found.generated = title.aiTitle
    const entry = found.message ? null : entryOf(line)
    if (entry?.type === 'assistant') found.hasReply = true
    else if (entry) found[isCommand(entry) ? 'command' : 'message'] ||= typedIn(entry) ?? ''
  }
  const first = found.message || (found.hasReply && found.command)
  return first ? clip(firstLine(found.custom || found.generated || first), TITLE_CHARS) : null
}

export const listSessions: ProgramQueries['listSessions'] = async (query) => {
  const files = await Promise.all(
    [...(await findTranscripts(query))].map(async ([sessionId, path]) => {
      const file = await stat(path).catch(() => null)
      return file ? [{ sessionId, path, changed: file.mtime }] : []
    }),
  )
  const newestFirst = files.flat().sort((a, b) => b.changed.getTime() - a.changed.getTime())
  const sessions = []
  for (const { sessionId, path, changed } of newestFirst) {
    if (sessions.length === MAX_LISTED) break
    // One file that cannot be read must not hide the others.
    const title = await titleOf(path).catch(() => null)
    if (title) sessions.push({ sessionId, title, updatedAt: changed.toISOString() })
  }
  return E.right(sessions)
}

export const noSuchSession = (session: string, cwd: string): string =>
  `Claude Code has no conversation "${session}" in ${cwd}.`

export const readSession: ProgramQueries['readSession'] = async (query, session) => {
  const path = (await findTranscripts(query)).get(session)
  if (!path) return E.left(noSuchSession(session, query.cwd))
  const unreadable = `Claude Code's conversation ${session} cannot be read`
  try {
    const entries: Entry[] = []
    for await (const line of linesOf(path)) {
      const entry = entryOf(line)
      if (entry) entries.push(entry)
    }
    const exchanges = exchangesOf(query.cwd, entries)
    return exchanges.length > 0
      ? E.right({ title: (await titleOf(path)) ?? session, exchanges })
      : E.left(`${unreadable}: ${path} holds no message.`)
  } catch (error) {
    return E.left(`${unreadable}: ${messageOf(error)}`)
  }
}
