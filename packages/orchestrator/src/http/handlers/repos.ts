import { dirname } from 'node:path'
import { findPrograms } from '@baton/agents'
import { findOnPath } from '@baton/process'
import type { RepoInfo } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Refusal } from '../../core/command.js'
import type { Services } from '../../runtime/services.js'
import { andThen, type Outcome } from '../../runtime/outcome.js'
import { listFolders } from '../../workspace/folders.js'
import { branchesOf, hasSettings, inspectCheckout } from '../../workspace/repository.js'
import { DEFAULT_PAGE_ITEMS, type Handlers, type ServerFacts } from '../handler.js'
import { jsonSchemaDocument, openApiDocument } from '../openapi.js'
import { listWorkers, queueDepth } from '../../remote/workers.js'

const RECENT_REPOS = 8

const unusable = E.mapLeft((detail: string): Refusal => ({ kind: 'unusable', detail }))

/** The checkout for a path or a git URL. */
export const repoAt = async (
  { repos }: Pick<Services, 'repos'>,
  typed: string,
): Promise<Outcome<string>> => unusable(await repos.find(typed))

type Names =
  | 'health'
  | 'ready'
  | 'listWorkers'
  | 'openApi'
  | 'jsonSchema'
  | 'server'
  | 'inspectRepo'
  | 'trustRepo'
  | 'listFolders'

export const repoHandlers = (
  { store, agents, machine, repos, queue }: Services,
  { version, demo, repo, maxAgents, dataDir }: ServerFacts,
): Pick<Handlers, Names> => {
  const describe = async (path: string): Promise<Outcome<RepoInfo>> => {
    const { branch, hasCommits, uncommitted } = await inspectCheckout(path)
    return E.right({
      path: repos.addressOf(path),
      branch,
      hasCommits,
      branches: await branchesOf(path),
      uncommitted,
      trusted: await agents.isTrusted(path),
      hasSettings: hasSettings(path),
    })
  }
  return {
    health: async () => E.right({ status: 'ok' }),
    ready: async () =>
      queue && !(await queue.isUp())
        ? refuse('unavailable', 'Temporal does not answer. Turns wait until it does.')
        : E.right({ status: 'ready' }),
    listWorkers: async () =>
      E.right({ items: await listWorkers(store), next: null, queued: await queueDepth(store) }),
    openApi: async () => E.right(openApiDocument(version)),
    jsonSchema: async () => E.right(jsonSchemaDocument()),
    server: async () => {
      const { items } = await store.listTasks({ limit: DEFAULT_PAGE_ITEMS })
      const used = new Set(
        items.map((task) => task.repo).filter((path) => dirname(path) !== dataDir),
      )
      const recentRepos = [...used].slice(0, RECENT_REPOS)
      return E.right({
        version,
        demo,
        repo: repo && repos.addressOf(repo),
        hasWorkers: queue !== null,
        recentRepos,
        maxAgents,
        programs: findPrograms(machine.env),
        opensPullRequests: findOnPath('gh', machine.env) !== null,
      })
    },
    inspectRepo: ({ query }) => andThen(repoAt({ repos }, query.path), describe),
    trustRepo: ({ body }) =>
      andThen(repoAt({ repos }, body.path), async (path) => {
        if (path === repo && !body.trusted)
          return refuse('conflict', `${path} is trusted because Baton was started for it.`)
        await store.setTrusted(repos.addressOf(path), body.trusted)
        return describe(path)
      }),
    listFolders: async ({ query }) => unusable(await listFolders(query.path ?? '~')()),
  }
}
