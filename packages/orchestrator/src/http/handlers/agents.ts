import { findAgentProblem, findPrograms } from '@baton/agents'
import type { AgentInfo } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Refusal } from '../../core/command.js'
import { keyedQueue } from '../../runtime/keyed-queue.js'
import type { Services } from '../../runtime/services.js'
import { andThen, type Outcome } from '../../runtime/outcome.js'
import type { Handlers, ServerFacts } from '../handler.js'
import { repoAt } from './repos.js'

type Names =
  | 'listAgents'
  | 'listWorkflows'
  | 'getAgent'
  | 'putAgent'
  | 'deleteAgent'
  | 'getSettings'
  | 'putSettings'

export const agentHandlers = (
  { agents, workflows, store, machine, repos }: Services,
  server: ServerFacts,
): Pick<Handlers, Names> => {
  const inOrder = keyedQueue()

  const repoOf = async (asked: string | undefined): Promise<Outcome<string | null>> =>
    asked === undefined ? E.right(server.repo) : repoAt({ repos }, asked)

  const inClone = 'That agent is a file of a repository that was given by URL. Change it there.'
  const isInClone = (repo: string | null, agent: Pick<AgentInfo, 'path'> | null): boolean =>
    repo !== null && repos.addressOf(repo) !== repo && Boolean(agent?.path?.startsWith(`${repo}/`))

  const existing = async (repo: string | null, name: string): Promise<Outcome<AgentInfo>> =>
    E.mapLeft((refusal: Refusal): Refusal => ({ ...refusal, kind: 'not_found' }))(
      await agents.find(repo, name),
    )

  return {
    listAgents: ({ query }) =>
      andThen(repoOf(query.repo), async (repo) => {
        const catalog = await agents.list(repo)
        return E.right({ items: catalog.agents, next: null, skipped: catalog.skipped })
      }),
    listWorkflows: ({ query }) =>
      andThen(repoOf(query.repo), async (repo) => {
        const found = await workflows.list(repo)
        return E.right({
          items: found.workflows.map(({ info }) => info),
          next: null,
          skipped: found.skipped,
        })
      }),
    getAgent: ({ params, query }) =>
      andThen(repoOf(query.repo), (repo) => existing(repo, params.name)),
    putAgent: ({ params, query, body }) =>
      andThen(repoOf(query.repo), (repo) =>
        inOrder('files', async () => {
          const provider = body.provider?.toLowerCase() ?? (body.command && 'command')
          const definition = { ...body, provider, name: params.name.trim() }
          const fault = definition.name === '' ? 'its name is empty' : findAgentProblem(definition)
          if (fault) return refuse('unusable', `The agent was not saved: ${fault}.`)
          const found = await agents.find(repo, definition.name)
          const old = E.isRight(found) ? found.right : null
          if (definition.command && old && !old.trusted)
            return refuse('conflict', `${old.path} cannot hold a command until you trust ${repo}.`)
          if (isInClone(repo, old)) return refuse('conflict', inClone)
          const source = query.copyOf ? await agents.find(repo, query.copyOf) : null
          // An untrusted file's other keys can hold hooks, which must not reach a trusted folder.
          const original =
            source && E.isRight(source) && source.right.trusted ? source.right.path : null
          await agents.save(old?.path ?? null, definition, original)
          return existing(repo, definition.name)
        }),
      ),
    deleteAgent: ({ params, query }) =>
      andThen(repoOf(query.repo), (repo) =>
        andThen(existing(repo, params.name), async ({ path, name }) => {
          if (path === null)
            return refuse('conflict', `"${name}" is built in, and has no file to delete.`)
          if (isInClone(repo, { path })) return refuse('conflict', inClone)
          await agents.remove(path)
          return E.right({})
        }),
      ),
    getSettings: async () => E.right(await store.readSettings()),
    putSettings: async ({ body }) => {
      const known = findPrograms(machine.env).map(({ provider }) => provider)
      if (body.defaultProvider !== null && !known.includes(body.defaultProvider))
        return refuse('unusable', `defaultProvider must be null or one of ${known.join(', ')}.`)
      await store.writeSettings(body)
      return E.right(body)
    },
  }
}
