// What Baton asks of Claude Code between turns, by starting it with no prompt for the model.
import { randomUUID } from 'node:crypto'
import { describeFailure, describeStartFailure } from '@baton/process'
import { jsonOrNull, list, match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Answer, ProgramQueries, Query } from '../../turn/queries.js'
import { HEADLESS, modelFlags, resumeFlags, trustFlags } from './arguments.js'
import { openChannel, type Channel } from './channel.js'
import { flag, Message, Settings, words } from './messages.js'
import { noteLine } from './prompt.js'
import { noSuchSession } from './sessions.js'
import { findTranscripts } from './transcript.js'

/** A query must have no side effects. */
const NO_HOOKS_OR_SERVERS = ['--settings={"disableAllHooks":true}', '--strict-mcp-config']

const names = withDefault(list(t.string), [])

const Offer = struct({
  models: list(
    struct({
      value: t.string,
      displayName: t.string,
      resolvedModel: nullable(t.string),
      supportedEffortLevels: names,
    }),
  ),
  commands: list(struct({ name: t.string, description: words, aliases: names, builtin: flag })),
})
type Offer = t.TypeOf<typeof Offer> & { readonly modelInUse: string | null }

/**
 * Built-in commands that are not offered. They need Claude Code's terminal, or a program that outlives
 * the turn, or they set what is picked beside Baton's message box.
 */
const NOT_OFFERED =
  /^(__.*|workflow-launch-exec|color|focus|doctor|heapdump|reload-\w+|loop|model|effort)$/

/** Runs the program until it exits, which it does once `start` has ended its input. */
const run = async (
  query: Query,
  flags: readonly string[],
  start: (channel: Channel, endInput: () => void) => void,
): Answer<null> => {
  const argv = [...HEADLESS, ...NO_HOOKS_OR_SERVERS, ...trustFlags(query.trustedRepo), ...flags]
  const launched = await query.launch(argv)
  if (E.isLeft(launched)) return E.left(describeStartFailure(launched.left))
  const program = launched.right
  const channel = openChannel(program)
  start(channel, program.endInput)
  const outcome = await program.read((raw) => {
    const line = match(Message, jsonOrNull(raw))
    if (line?.type === 'control_response') channel.onResponse(line)
  })
  const failure = describeFailure(outcome)
  return failure === null ? E.right(null) : E.left(failure)
}

const readOffer = async (query: Query): Answer<Offer> => {
  const replies: unknown[] = []
  const ran = await run(query, ['--no-session-persistence'], (channel, endInput) =>
    channel.request({ subtype: 'initialize' }, (offer) =>
      channel.request({ subtype: 'get_settings' }, (settings) => {
        replies.push(offer, settings)
        endInput()
      }),
    ),
  )
  const offer = match(Offer, replies[0])
  const modelInUse = match(Settings, replies[1])?.applied.model ?? null
  if (offer) return E.right({ ...offer, modelInUse })
  return E.isLeft(ran) ? ran : E.left('Claude Code did not list its models and commands.')
}

export const listModels: ProgramQueries['listModels'] = async (query) =>
  E.map(({ models, modelInUse }: Offer) => {
    const inUse = models.find((it) => [it.value, it.resolvedModel].includes(modelInUse ?? ''))
    return models.map((model) => ({
      id: model.value,
      name: model.displayName,
      efforts: model.supportedEffortLevels,
      aliases: model.resolvedModel ? [model.resolvedModel] : [],
      isDefault: model === inUse,
    }))
  })(await readOffer(query))

export const listCommands: ProgramQueries['listCommands'] = async (query) =>
  E.map(({ commands }: Offer) => {
    const offered = commands.filter(({ name, builtin }) => !builtin || !NOT_OFFERED.test(name))
    const aliases = offered
      .flatMap(({ aliases, description }) => aliases.map((name) => ({ name, description })))
      .filter(({ name }) => !commands.some((command) => command.name === name))
    return [...offered.map(({ name, description }) => ({ name, description })), ...aliases]
  })(await readOffer(query))

/** The terminal ignores `--resume-session-at`, so the copy is made first. A message makes it saved. */
const copySession = async (query: Query, session: string, forkAt: string): Answer<string> => {
  const copy = randomUUID()
  const flags = [...resumeFlags(session, forkAt), `--session-id=${copy}`]
  const ran = await run(query, flags, (channel, endInput) => {
    channel.send(noteLine(`The user continues this conversation in a terminal, in ${query.cwd}.`))
    endInput()
  })
  return E.isLeft(ran)
    ? E.left(`Claude Code could not copy the conversation: ${ran.left}`)
    : E.right(copy)
}

export const terminalCommand: ProgramQueries['terminalCommand'] = async (query, conversation) => {
  const { forkAt, model, effort } = conversation
  const opened = forkAt
    ? await copySession(query, conversation.session, forkAt)
    : E.right(conversation.session)
  if (E.isLeft(opened)) return opened
  const session = opened.right
  if (!(await findTranscripts(query)).has(session)) return E.left(noSuchSession(session, query.cwd))
  const flags = [...modelFlags(model, effort), ...trustFlags(query.trustedRepo)]
  return E.right({ argv: ['claude', '--resume', session, ...flags], session })
}
