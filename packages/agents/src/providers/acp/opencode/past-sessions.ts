// Lists, reads and copies conversations with opencode's own commands. None of these changes the original.
import { randomBytes } from 'node:crypto'
import { realpathSync } from 'node:fs'
import { describeFailure, describeStartFailure, type ProcessScope } from '@baton/process'
import { jsonOrNull, list, match, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Answer, Exchange, ProgramQueries } from '../../../turn/queries.js'
import { WITHOUT_PROJECT_SETTINGS } from './environment.js'
import { activityOf, Message } from './messages.js'

const about = { id: t.string, title: t.string, directory: t.string }
const Listed = list(struct({ ...about, updated: t.number }))
const Exported = struct({ info: struct(about), messages: list(Message) })
/** Keeps the fields that Baton does not know. */
const WholeExport = t.type({ info: t.UnknownRecord, messages: t.array(t.unknown) })

/** Gives the standard output. When it exits, so do the scope's other programs. */
const run = async (scope: ProcessScope, args: readonly string[]): Answer<string> => {
  const program = await scope.launch(['opencode', ...args], WITHOUT_PROJECT_SETTINGS)
  if (E.isLeft(program)) return E.left(describeStartFailure(program.left))
  const lines: string[] = []
  program.right.endInput()
  const failure = describeFailure(await program.right.read((line) => void lines.push(line)))
  return failure ? E.left(failure) : E.right(lines.join(''))
}

const exportSession = async (
  scope: ProcessScope,
  session: string,
): Answer<t.TypeOf<typeof Exported> & { readonly json: unknown }> => {
  const cannot = (cause: string): string =>
    `opencode cannot read the conversation "${session}": ${cause}`
  if (!/^ses_\w+$/.test(session)) return E.left(cannot('its ids begin with ses_.'))
  const output = await run(scope, ['export', session])
  if (E.isLeft(output)) return E.left(cannot(output.left))
  const json = jsonOrNull(output.right)
  const exported = match(Exported, json)
  return exported
    ? E.right({ ...exported, json })
    : E.left(cannot('its export has an unknown form.'))
}

/** An id begins with its time, by which opencode sorts, and ends with 14 random characters. */
const renewed = (id: string): string => id.slice(0, -14) + randomBytes(7).toString('hex')

/**
 * Copies a conversation, up to the message `checkpoint`, into the scope's folder, and gives the copy's
 * id. opencode's own fork would go on working in the original's folder.
 */
export const copySession = async (
  scope: ProcessScope,
  session: string,
  checkpoint: string,
): Answer<string> => {
  const exported = await exportSession(scope, session)
  if (E.isLeft(exported)) return exported
  const { messages, json } = exported.right
  const count = messages.findIndex(({ info }) => info.id === checkpoint) + 1
  const whole = match(WholeExport, json)
  if (!whole || count === 0)
    return E.left(`opencode's conversation "${session}" no longer has the message ${checkpoint}.`)

  const ids = messages.flatMap(({ info, parts }) => [info.id, ...parts.map(({ id }) => id)])
  const newIds = new Map([session, ...ids].map((id) => [id, renewed(id)]))
  // With `revert`, the copy would drop its latest messages at its next prompt.
  const copy = {
    info: { ...whole.info, revert: undefined },
    messages: whole.messages.slice(0, count),
  }
  const text = JSON.stringify(copy, (_, value: unknown) =>
    typeof value === 'string' ? (newIds.get(value) ?? value) : value,
  )
  const imported = await run(scope, ['import', await scope.writeFile('conversation.json', text)])
  return E.map(() => newIds.get(session) ?? session)(imported)
}

const inputOf = ({ parts }: Message): string =>
  parts
    .flatMap(({ command, text, synthetic }) =>
      command ? `/${command}` : synthetic ? [] : text || [],
    )
    .join('\n')

export const exchangesIn = (cwd: string, messages: readonly Message[]): readonly Exchange[] => {
  const groups: { prompt: Message; rest: Message[] }[] = []
  for (const message of messages)
    if (message.info.role === 'user' && inputOf(message)) groups.push({ prompt: message, rest: [] })
    else groups.at(-1)?.rest.push(message)
  return groups.map(({ prompt, rest }) => {
    const replies = rest.filter(({ info }) => info.role === 'assistant')
    const activity = replies.flatMap(({ parts }) => parts.flatMap((part) => activityOf(cwd, part)))
    const last = replies.at(-1)?.info
    return {
      startedAt: new Date(prompt.info.time.created).toISOString(),
      input: inputOf(prompt),
      output: activity.findLast(({ type }) => type === 'text')?.content ?? '',
      model: last ? `${last.providerID}/${last.modelID}` : null,
      activity,
      checkpoint: (rest.at(-1) ?? prompt).info.id,
    }
  })
}

const wasHeldIn = (cwd: string, directory: string): boolean =>
  directory === cwd || directory === realpathSync(cwd)

export const pastSessions: Required<Pick<ProgramQueries, 'listSessions' | 'readSession'>> = {
  // The list is the whole repository's, so it also has the conversations of Baton's worktrees.
  listSessions: async (query) => {
    const output = await run(query, ['session', 'list', '--format=json', '--max-count=10000'])
    if (E.isLeft(output)) return output
    const all = match(Listed, jsonOrNull(output.right.trim() || '[]'))
    if (!all) return E.left("Baton cannot read opencode's list of conversations.")
    const here = all.filter(({ directory }) => wasHeldIn(query.cwd, directory))
    return E.right(
      here.map(({ id, title, updated }) => {
        return { sessionId: id, title, updatedAt: new Date(updated).toISOString() }
      }),
    )
  },
  readSession: async (query, session) => {
    const exported = await exportSession(query, session)
    if (E.isLeft(exported)) return exported
    const { info, messages } = exported.right
    return wasHeldIn(query.cwd, info.directory)
      ? E.right({ title: info.title, exchanges: exchangesIn(query.cwd, messages) })
      : E.left(
          `opencode's conversation "${session}" was held in ${info.directory}, not in ${query.cwd}.`,
        )
  },
}
