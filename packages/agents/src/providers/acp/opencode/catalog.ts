// The models and commands that opencode offers.
import { list, nullable, struct, withDefault } from '@baton/shared/internal'
import type { CommandInfo, ModelInfo } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Server } from './server.js'

const Model = struct({ name: t.string, variants: withDefault(t.UnknownRecord, {}) })
const Providers = struct({
  providers: list(struct({ id: t.string, name: t.string, models: t.record(t.string, Model) })),
})

export const listModels = async (server: Server): Promise<readonly ModelInfo[]> => {
  const { providers } = await server.get('/config/providers', Providers)
  const config = await server.get('/config', struct({ model: nullable(t.string) }))
  return providers.flatMap((provider) =>
    Object.entries(provider.models).map(([key, model]) => {
      const [id, name] = [`${provider.id}/${key}`, `${model.name} (${provider.name})`]
      const efforts = Object.keys(model.variants)
      return { id, name, efforts, aliases: [], isDefault: id === config.model }
    }),
  )
}

const Command = struct({
  name: t.string,
  description: withDefault(t.string, ''),
  source: nullable(t.string),
  template: t.unknown,
})

/** Its ACP side runs this one too, but lists it nowhere. */
const COMPACT = { name: 'compact', description: 'Summarise the conversation, to free the context' }

/**
 * opencode loads a repository's skills even when it skips its settings. Run as a command, a skill
 * runs each !`command` in its text without asking, so such a skill needs the repository's trust.
 */
const runsShell = ({ source, template }: t.TypeOf<typeof Command>): boolean =>
  source === 'skill' && String(template).includes('!`')

export const listCommands = async (
  server: Server,
  trustedRepo: boolean,
): Promise<readonly CommandInfo[]> => {
  const all = await server.get('/command', list(Command))
  const offered = all.filter((command) => trustedRepo || !runsShell(command))
  const extra = all.some(({ name }) => name === COMPACT.name) ? [] : [COMPACT]
  return [...offered.map(({ name, description }) => ({ name, description })), ...extra]
}
