import { join } from 'node:path'
import { findOnPath, type Environment } from '@baton/process'
import type { AgentDefinition, AgentInfo, SkippedFile } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { findPrograms, findProvider } from '../providers/registry.js'
import { modelOf } from '../turn/model-name.js'
import type { ParsedAgentFile } from './agent-file.js'
import { readAgentFolder } from './agent-folder.js'
import { builtInAgents } from './built-in.js'

interface CatalogOptions {
  readonly home: string
  readonly dataDir: string
  readonly repo: { readonly path: string; readonly trusted: boolean } | null
  /** Holds the agents that several servers share. */
  readonly sharedFolder?: string
  /** What the workers can run, where turns do not run on this machine. */
  readonly workerProviders?: readonly string[]
  readonly env: Environment
  /** The user's setting. */
  readonly defaultProvider: string | null
}

export interface Catalog {
  readonly agents: readonly AgentInfo[]
  readonly skipped: readonly SkippedFile[]
}

type Loaded = Pick<ParsedAgentFile, 'definition' | 'effort' | 'notes'>
type Origin = Pick<AgentInfo, 'source' | 'path' | 'trusted'>

/** An agent in a later folder replaces one of the same name in an earlier folder. */
const foldersOf = ({ home, dataDir, sharedFolder, repo }: CatalogOptions): readonly Origin[] => {
  const inRepo = (folder: string): string | null => repo && join(repo.path, folder, 'agents')
  const trusted = repo?.trusted ?? false
  return [
    { source: 'user', path: join(home, '.claude', 'agents'), trusted: true },
    { source: 'baton', path: join(dataDir, 'agents'), trusted: true },
    { source: 'shared', path: sharedFolder ?? null, trusted: true },
    { source: 'repo-claude', path: inRepo('.claude'), trusted },
    { source: 'repo-baton', path: inRepo('.baton'), trusted },
  ]
}

/** Names match whatever their case. */
const keyOf = (name: string): string => name.normalize('NFC').toLowerCase()

export const findAgent = (catalog: Catalog, name: string): AgentInfo | null =>
  catalog.agents.find((agent) => keyOf(agent.name) === keyOf(name.trim())) ?? null

const firstInstalledProvider = ({ env, workerProviders }: CatalogOptions): string =>
  findPrograms(env).find(({ provider, path }) => workerProviders?.includes(provider) ?? path)
    ?.provider ?? 'claude-code'

const isInstalled = (provider: string, { command }: AgentDefinition, env: Environment): boolean => {
  const program = findProvider(provider)?.vendor?.program ?? command?.[0] ?? ''
  // A relative path would be looked up in the worktree, which does not exist yet.
  return /^[^/]+\//.test(program) || findOnPath(program, env) !== null
}

const toolsWarning = (provider: string): string | null => {
  if (provider === 'claude-code') return null
  return findProvider(provider)?.vendor || provider === 'acp'
    ? `${provider} cannot enforce this agent's tools. Baton applies them only to what the program asks permission for.`
    : `${provider} cannot enforce this agent's tools. The program can do anything that you can.`
}

/** A file that names no provider may have been written for another program than the default one. */
const isForOtherProgram = (provider: string, model: string): boolean =>
  provider !== 'opencode' &&
  (/^[\w-]+\//.test(model) || (provider === 'claude-code' && /^(gpt|gemini|o\d)/i.test(model)))

const modelWarning = (agent: AgentDefinition, provider: string, model: string): string | null => {
  if (/^inherit$/i.test(model)) return null
  if (agent.provider === null && isForOtherProgram(provider, model))
    return `"${model}" may not be a model of ${provider}. Name the agent's provider.`
  if (provider === 'acp') return `The model "${model}" is not passed on. Put it in the command.`
  if (!findProvider(provider)?.vendor)
    return `The model "${model}" is passed only as BATON_MODEL, which the program must read.`
  if (modelOf({ model, provider }) !== null) return null
  return `"${model}" is a Claude model, so ${provider} uses its own default.`
}

const effortWarning = (provider: string): string | null => {
  const entry = findProvider(provider)
  return entry?.vendor && !entry.can.effort ? `${provider} takes no effort.` : null
}

/** The settings of an agent that its provider will ignore, for the user to know beforehand. */
const warningsFor = ({ definition: agent, effort }: Loaded, provider: string): readonly string[] =>
  [
    (agent.tools ?? agent.disallowedTools) && toolsWarning(provider),
    agent.model && modelWarning(agent, provider, agent.model),
    effort && effortWarning(provider),
  ].flatMap((warning) => warning || [])

/** Reads the agents afresh, so that an edit on disk shows at once. */
export const loadCatalog = async (options: CatalogOptions): Promise<Catalog> => {
  const { env, workerProviders } = options
  const defaultProvider = options.defaultProvider ?? firstInstalledProvider(options)
  const agents = new Map<string, AgentInfo>()
  const skipped: SkippedFile[] = []

  const add = (loaded: Loaded, origin: Origin): void => {
    const { definition, effort, notes } = loaded
    const provider = definition.provider ?? defaultProvider
    agents.set(keyOf(definition.name), {
      ...definition,
      ...origin,
      effort,
      provider,
      usesDefaultProvider: definition.provider === null,
      available: workerProviders?.includes(provider) ?? isInstalled(provider, definition, env),
      notes: [...notes, ...warningsFor(loaded, provider)],
    })
  }

  for (const definition of builtInAgents)
    add({ definition, effort: null, notes: [] }, { source: 'built-in', path: null, trusted: true })
  for (const folder of foldersOf(options)) {
    for (const file of folder.path ? await readAgentFolder(folder.path) : []) {
      if (E.isLeft(file)) {
        skipped.push(file.left)
        continue
      }
      const { definition, path } = file.right
      const sameName = agents.get(keyOf(definition.name))
      if (definition.command && !folder.trusted)
        skipped.push({ path, reason: 'it runs a command, and this repository is not trusted yet' })
      else if (sameName?.source === folder.source)
        skipped.push({ path, reason: `${sameName.path} already has the name "${sameName.name}"` })
      else add(file.right, { ...folder, path })
    }
  }
  const checkFallback = (agent: AgentInfo): AgentInfo =>
    agent.fallback === null || agents.has(keyOf(agent.fallback))
      ? agent
      : { ...agent, notes: [...agent.notes, `Its fallback, "${agent.fallback}", is no agent.`] }
  return { agents: [...agents.values()].map(checkFallback), skipped }
}
