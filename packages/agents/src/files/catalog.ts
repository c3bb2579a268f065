import { join } from 'node:path'
import type { AgentDefinition, AgentInfo, ProgramInfo, SkippedFile } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { findPrograms, findProvider } from '../providers/registry.js'
import { findOnPath, type Environment } from '@baton/process'
import { readAgentFolder } from './agent-folder.js'
import { builtInAgents } from './built-in.js'
import { notesFor } from '../providers/notes.js'

export interface CatalogPlaces {
  readonly home: string
  readonly dataDir: string
  readonly repo: { readonly path: string; readonly trusted: boolean } | null
  /** Holds the agents that several servers share. */
  readonly sharedFolder?: string
  /** The workers' providers, where turns do not run on this machine. */
  readonly workerProviders?: readonly string[]
  readonly env: Environment
  /** The user's setting. */
  readonly defaultProvider: string | null
}

export interface Catalog {
  readonly agents: readonly AgentInfo[]
  readonly skipped: readonly SkippedFile[]
}

interface Origin {
  readonly source: string
  readonly path: string | null
  readonly trusted: boolean
}

/** Later folders win. */
const foldersOf = ({
  home,
  dataDir,
  sharedFolder,
  repo,
}: CatalogPlaces): readonly (Origin & { path: string })[] => [
  { source: 'user', path: join(home, '.claude', 'agents'), trusted: true },
  { source: 'baton', path: join(dataDir, 'agents'), trusted: true },
  ...(sharedFolder ? [{ source: 'shared', path: sharedFolder, trusted: true }] : []),
  ...(repo
    ? [
        {
          source: 'repo-claude',
          path: join(repo.path, '.claude', 'agents'),
          trusted: repo.trusted,
        },
        { source: 'repo-baton', path: join(repo.path, '.baton', 'agents'), trusted: repo.trusted },
      ]
    : []),
]

/** Names match whatever their case. */
const keyOf = (name: string): string => name.normalize('NFC').toLowerCase()

export const findAgent = (catalog: Catalog, name: string): AgentInfo | null =>
  catalog.agents.find((agent) => keyOf(agent.name) === keyOf(name.trim())) ?? null

const describe = (
  places: CatalogPlaces,
  programs: readonly ProgramInfo[],
  definition: AgentDefinition,
  origin: Origin,
): AgentInfo => {
  const installed = programs.find(
    ({ provider, path }) => places.workerProviders?.includes(provider) ?? path !== null,
  )?.provider
  const provider = definition.provider ?? places.defaultProvider ?? installed ?? 'claude-code'
  const program = findProvider(provider)?.known?.program ?? definition.command?.[0] ?? ''
  // A relative path is looked up in the worktree, which does not exist yet.
  const available =
    places.workerProviders?.includes(provider) ??
    (/^[^/]+\//.test(program) || findOnPath(program, places.env) !== null)
  const usesDefaultProvider = definition.provider === null
  return {
    ...definition,
    ...origin,
    provider,
    usesDefaultProvider,
    available,
    notes: notesFor(definition, provider),
  }
}

/** Reads the agents afresh, so that an edit on disk shows at once. */
export const loadCatalog = async (places: CatalogPlaces): Promise<Catalog> => {
  const programs = findPrograms(places.env)
  const agents = new Map<string, AgentInfo>()
  const skipped: SkippedFile[] = []
  const add = (definition: AgentDefinition, origin: Origin): void =>
    void agents.set(keyOf(definition.name), describe(places, programs, definition, origin))

  for (const agent of builtInAgents) add(agent, { source: 'built-in', path: null, trusted: true })
  for (const folder of foldersOf(places)) {
    for (const found of await readAgentFolder(folder.path)) {
      if (E.isLeft(found)) {
        skipped.push(found.left)
        continue
      }
      const { definition, path } = found.right
      const namesake = agents.get(keyOf(definition.name))
      if (definition.command && !folder.trusted)
        skipped.push({ path, reason: 'it runs a command, and this repository is not trusted yet' })
      else if (namesake?.source === folder.source)
        skipped.push({ path, reason: `${namesake.path} already has the name "${namesake.name}"` })
      else add(definition, { ...folder, path })
    }
  }
  const checked = [...agents.values()].map((agent) =>
    agent.fallback === null || agents.has(keyOf(agent.fallback))
      ? agent
      : { ...agent, notes: [...agent.notes, `Its fallback, "${agent.fallback}", is no agent.`] },
  )
  return { agents: checked, skipped }
}
