import { findAgent, findAgentProblem } from '@baton/agents'
import { keyedQueue } from '@baton/process'
import type { AgentDefinition, AgentInfo } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, isFault, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { requestedRepo } from '../repositories/find.js'
import { agentFiles } from './agent-files.js'

const IN_CLONE = 'That agent is a file of a repository that was given by URL. Change it there.'

export const agentRoutes = defineRoutes((ports: Ports<'agents' | 'store' | 'repos' | 'server'>) => {
  const { agents, store, repos, server } = ports
  const files = agentFiles(store, server.dataDir)
  const saves = keyedQueue()

  const findOr404 = (repo: string | null, name: string): Fallible<AgentInfo> =>
    pipe(
      agents.find(repo, name),
      TE.mapLeft((failure) => (isFault(failure) ? failure : { ...failure, kind: 'not_found' })),
    )

  const isInClone = (repo: string | null, path?: string | null): boolean =>
    repo !== null && repos.isClone(repo) && Boolean(path?.startsWith(`${repo}/`))

  const save = (repo: string | null, agent: AgentDefinition, copyOf?: string): Fallible<unknown> =>
    TE.flatMap(agents.list(repo), (catalog) => {
      const old = findAgent(catalog, agent.name)
      if (agent.command && old && !old.trusted)
        return fail('conflict', `${old.path} cannot hold a command until you trust ${repo}.`)
      if (isInClone(repo, old?.path)) return fail('conflict', IN_CLONE)
      // An untrusted file's other keys can hold hooks, which must not reach a trusted folder.
      const original = copyOf ? findAgent(catalog, copyOf) : null
      const template = original?.trusted ? original.path : null
      return fromPromise(() => files.save(old?.path ?? null, agent, template))
    })

  const remove = (repo: string | null, name: string): Fallible<object> =>
    TE.flatMap(findOr404(repo, name), ({ path, name }) => {
      if (path === null)
        return fail('conflict', `"${name}" is built in, and has no file to delete.`)
      if (isInClone(repo, path)) return fail('conflict', IN_CLONE)
      return fromPromise(() => files.remove(path).then(() => ({})))
    })

  return {
    listAgents: ({ query, signal }) =>
      pipe(
        requestedRepo(ports, query.repo, signal),
        TE.flatMap(agents.list),
        TE.map(({ agents: items, skipped }) => ({ items, next: null, skipped })),
      ),

    getAgent: ({ params, query, signal }) =>
      TE.flatMap(requestedRepo(ports, query.repo, signal), (repo) => findOr404(repo, params.name)),

    putAgent: ({ params, query, body, signal }) => {
      const provider = body.provider?.toLowerCase() ?? (body.command && 'command')
      const agent = { ...body, provider, name: params.name.trim() }
      const problem = agent.name === '' ? 'its name is empty' : findAgentProblem(agent)
      if (problem) return fail('unusable', `The agent was not saved: ${problem}.`)
      return pipe(
        requestedRepo(ports, query.repo, signal),
        TE.tap((repo) => inQueue(saves, 'agents', save(repo, agent, query.copyOf))),
        TE.flatMap((repo) => findOr404(repo, agent.name)),
      )
    },

    deleteAgent: ({ params, query, signal }) =>
      TE.flatMap(requestedRepo(ports, query.repo, signal), (repo) => remove(repo, params.name)),
  }
})
