import { findAgent, findAgentProblem } from '@baton/agents'
import { changedSinceRead, isUnchanged } from '@baton/domain'
import { keyedQueue } from '@baton/process'
import type { AgentDefinition, AgentInfo } from '@baton/shared'
import { agentEtag } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, isFault, skip, type Fallible } from '../../engine/failure.js'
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

  const save = (
    repo: string | null,
    agent: AgentDefinition,
    { copyOf, ifMatch }: { readonly copyOf?: string; readonly ifMatch?: string },
  ): Fallible<unknown> =>
    pipe(
      ifMatch === undefined ? skip : fromPromise(files.readShared),
      TE.bindTo('seen'),
      TE.bind('catalog', () => agents.list(repo)),
      TE.flatMap(({ seen, catalog }): Fallible<boolean> => {
        const old = findAgent(catalog, agent.name)
        if (agent.command && old && !old.trusted)
          return fail('conflict', `${old.path} cannot hold a command until you trust ${repo}.`)
        if (isInClone(repo, old?.path)) return fail('conflict', IN_CLONE)
        const unchanged = isUnchanged('the agent', old ? agentEtag(old) : null, ifMatch)
        if (E.isLeft(unchanged)) return TE.fromEither(unchanged)
        // An untrusted file's other keys can hold hooks, which must not reach a trusted folder.
        const original = copyOf ? findAgent(catalog, copyOf) : null
        const template = original?.trusted ? original.path : null
        return fromPromise(() => files.save(old?.path ?? null, agent, template, seen))
      }),
      TE.flatMapEither((isSaved) => (isSaved ? E.right(null) : changedSinceRead('the agent'))),
    )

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

    putAgent: ({ params, query, body, ifMatch, signal }) => {
      const provider = body.provider?.toLowerCase() ?? (body.command && 'command')
      const agent = { ...body, provider, name: params.name.trim() }
      const problem = agent.name === '' ? 'its name is empty' : findAgentProblem(agent)
      if (problem) return fail('unusable', `The agent was not saved: ${problem}.`)
      return TE.flatMap(requestedRepo(ports, query.repo, signal), (repo) => {
        const saved = save(repo, agent, { copyOf: query.copyOf, ifMatch })
        return inQueue(
          saves,
          'agents',
          TE.flatMap(saved, () => findOr404(repo, agent.name)),
        )
      })
    },

    deleteAgent: ({ params, query, signal }) =>
      TE.flatMap(requestedRepo(ports, query.repo, signal), (repo) =>
        inQueue(saves, 'agents', remove(repo, params.name)),
      ),
  }
})
