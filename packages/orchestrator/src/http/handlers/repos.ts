import { dirname } from 'node:path'
import { findOnPath, findPrograms } from '@baton/agents'
import type { RepoInfo } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Refusal } from '../../core/command.js'
import type { Services } from '../../runtime/services.js'
import { andThen, type Outcome } from '../../runtime/tasks.js'
import { listFolders } from '../../workspace/folders.js'
import {
  branchesOf,
  findRepository,
  hasSettings,
  inspectCheckout,
} from '../../workspace/repository.js'
import { DEFAULT_PAGE_ITEMS, type Handlers, type ServerFacts } from '../handler.js'
import { jsonSchemaDocument, openApiDocument } from '../openapi.js'

const RECENT_REPOS = 8

const unusable = E.mapLeft((detail: string): Refusal => ({ kind: 'unusable', detail }))

export const repoAt = async (path: string): Promise<Outcome<string>> =>
  unusable(await findRepository(path))

type Names =
  'health' | 'openApi' | 'jsonSchema' | 'server' | 'inspectRepo' | 'trustRepo' | 'listFolders'

export const repoHandlers = (
  { store, agents, machine }: Services,
  { version, demo, repo, maxAgents, dataDir }: ServerFacts,
): Pick<Handlers, Names> => {
  const describe = async (path: string): Promise<Outcome<RepoInfo>> => {
    const { branch, hasCommits, uncommitted } = await inspectCheckout(path)
    return E.right({
      path,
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
        repo,
        recentRepos,
        maxAgents,
        programs: findPrograms(machine.env),
        opensPullRequests: findOnPath('gh', machine.env) !== null,
      })
    },
    inspectRepo: ({ query }) => andThen(repoAt(query.path), describe),
    trustRepo: ({ body }) =>
      andThen(repoAt(body.path), async (path) => {
        if (path === repo && !body.trusted)
          return refuse('conflict', `${path} is trusted because Baton was started for it.`)
        await store.setTrusted(path, body.trusted)
        return describe(path)
      }),
    listFolders: async ({ query }) => unusable(await listFolders(query.path ?? '~')()),
  }
}
