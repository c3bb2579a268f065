import { homedir } from 'node:os'
import { findAgent, loadCatalog, type Catalog } from '@baton/agents'
import { Agent } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, skip } from '../../engine/failure.js'
import type { AgentDirectory, Ports } from '../../ports/ports.js'
import { listWorkers, takesTurns } from '../workers/registry.js'
import { agentFiles } from './agent-files.js'

const unknownAgent = (catalog: Catalog, name: string): string => {
  const names = clip(catalog.agents.map((agent) => agent.name).join(', '), 1000)
  const file = catalog.skipped.find(({ path }) =>
    path.toLowerCase().endsWith(`/${name.toLowerCase()}.md`),
  )
  const hint = file ? ` The file ${file.path} was skipped: ${file.reason}.` : ''
  return `There is no agent named "${clip(name, 100)}".${hint} The agents are: ${names}.`
}

export const agentDirectory = (
  ports: Ports<'store' | 'repos' | 'machine' | 'workers' | 'server'>,
): AgentDirectory => {
  const { store, repos, machine, workers, server } = ports
  const { dataDir } = server
  const { updateSharedFolder } = agentFiles(store, dataDir)

  const isTrusted = async (repo: string): Promise<boolean> =>
    repo === server.repo || store.isTrusted(repos.addressOf(repo))

  const providersOnWorkers = async (): Promise<readonly string[]> =>
    (await listWorkers(store)).filter(takesTurns).flatMap(({ providers }) => providers)

  const list: AgentDirectory['list'] = (repo) =>
    fromPromise(async () =>
      loadCatalog({
        home: homedir(),
        dataDir,
        env: machine.env,
        sharedFolder: await updateSharedFolder(),
        workerProviders: workers ? await providersOnWorkers() : undefined,
        repo: repo === null ? null : { path: repo, trusted: await isTrusted(repo) },
        defaultProvider: (await store.readSettings()).defaultProvider,
      }),
    )

  const find: AgentDirectory['find'] = (repo, name) =>
    TE.flatMap(list(repo), (catalog) => {
      const agent = findAgent(catalog, name)
      return agent ? TE.right(agent) : fail('unusable', unknownAgent(catalog, name))
    })

  return {
    list,
    find,
    isTrusted: (repo) => fromPromise(() => isTrusted(repo)),
    // Encoding drops the fields that only describe the agent's file.
    resolve: (repo, name) => TE.map(Agent.encode)(find(repo, name)),
    resolveIfNamed: (repo, name) => (name ? TE.map(Agent.encode)(find(repo, name)) : skip),
  }
}
