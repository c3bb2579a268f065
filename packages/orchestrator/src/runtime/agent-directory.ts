import { findAgent, loadCatalog, type Catalog } from '@baton/agents'
import type { Environment } from '@baton/process'
import type { Agent, AgentInfo } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { refuse } from '../core/command.js'
import type { Outcome } from './outcome.js'
import { agentFiles, type AgentFiles } from '../sharing/agent-files.js'

export interface AgentPlaces {
  readonly home: string
  readonly dataDir: string
  readonly env: Environment
  /** The repository that the server was started for, which is trusted without asking. */
  readonly repo: string | null
  readonly addressOf: (path: string) => string
  readonly providersOffered: () => Promise<readonly string[] | undefined>
}

export interface AgentDirectory extends Pick<AgentFiles, 'save' | 'remove'> {
  readonly isTrusted: (repo: string) => Promise<boolean>
  readonly list: (repo: string | null) => Promise<Catalog>
  readonly find: (repo: string | null, name: string) => Promise<Outcome<AgentInfo>>
  /** The agent as a handoff records it. */
  readonly resolve: (repo: string, name: string) => Promise<Outcome<Agent>>
}

const unknownAgent = (catalog: Catalog, name: string): string => {
  const names = clip(catalog.agents.map((agent) => agent.name).join(', '), 1000)
  const file = catalog.skipped.find(({ path }) =>
    path.toLowerCase().endsWith(`/${name.toLowerCase()}.md`),
  )
  const hint = file ? ` The file ${file.path} was skipped: ${file.reason}.` : ''
  return `There is no agent named "${clip(name, 100)}".${hint} The agents are: ${names}.`
}

const toAgent = (info: AgentInfo): Agent => {
  const { name, description, instructions, provider, model, tools } = info
  const { disallowedTools, command, fallback, trusted } = info
  return {
    name,
    description,
    instructions,
    provider,
    model,
    tools,
    disallowedTools,
    command,
    fallback,
    trusted,
  }
}

export const agentDirectory = (store: Store, places: AgentPlaces): AgentDirectory => {
  const { sharedFolder, save, remove } = agentFiles(store, places.dataDir)
  const isTrusted = async (repo: string): Promise<boolean> =>
    repo === places.repo || store.isTrusted(places.addressOf(repo))

  const list = async (repo: string | null): Promise<Catalog> =>
    loadCatalog({
      ...places,
      sharedFolder: await sharedFolder(),
      workerProviders: await places.providersOffered(),
      repo: repo === null ? null : { path: repo, trusted: await isTrusted(repo) },
      defaultProvider: (await store.readSettings()).defaultProvider,
    })

  const find = async (repo: string | null, name: string): Promise<Outcome<AgentInfo>> => {
    const catalog = await list(repo)
    const agent = findAgent(catalog, name)
    return agent ? E.right(agent) : refuse('unusable', unknownAgent(catalog, name))
  }

  return {
    isTrusted,
    save,
    remove,
    list,
    find,
    resolve: async (repo, name) => E.map(toAgent)(await find(repo, name)),
  }
}
