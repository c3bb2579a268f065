// The server itself: its health, its description and its settings.
import { dirname } from 'node:path'
import { findPrograms } from '@baton/agents'
import { changedSinceRead, isUnchanged, refuse } from '@baton/domain'
import { findOnPath } from '@baton/process'
import type { Settings } from '@baton/shared'
import { settingsEtag } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { catchRejection, fail, fromPromise, type Failure } from '../../engine/failure.js'
import { DEFAULT_PAGE_ITEMS, defineRoutes } from '../../http/handler.js'
import { jsonSchemaDocument, openApiDocument } from '../../http/openapi.js'
import type { Ports } from '../../ports/ports.js'
import { skipEarlierNotices } from '../notify/notify.js'
import { whyNoSandbox } from '../permissions/access.js'
import { countQueuedTurns, listWorkers } from '../workers/registry.js'

const RECENT_REPOS = 8

type ServerPorts = Ports<'store' | 'repos' | 'machine' | 'workers' | 'server'>

export const serverRoutes = defineRoutes(
  ({ store, repos, machine, workers, server }: ServerPorts) => ({
    health: () => TE.right({ status: 'ok' }),

    ready: () => async () =>
      workers && !(await workers.isReachable())
        ? refuse('unavailable', 'Temporal does not answer. Turns wait until it does.')
        : E.right({ status: 'ready' }),

    openApi: () => TE.right(openApiDocument(server.version)),

    jsonSchema: () => TE.right(jsonSchemaDocument()),

    server: () =>
      fromPromise(async () => {
        const { version, demo, repo, maxAgents, dataDir } = server
        const { items } = await store.listTasks({ limit: DEFAULT_PAGE_ITEMS })
        const used = items.map((task) => task.repo).filter((path) => dirname(path) !== dataDir)
        const recentRepos = [...new Set(used)].slice(0, RECENT_REPOS)
        const settings = { version, demo, maxAgents, repo: repo && repos.addressOf(repo) }
        const opensPullRequests = findOnPath('gh', machine.env) !== null
        const sandboxProblem = await whyNoSandbox({ machine, store, workers })
        const found = { programs: findPrograms(machine.env), opensPullRequests, sandboxProblem }
        return { ...settings, ...found, recentRepos, hasWorkers: workers !== null }
      }),

    listWorkers: () =>
      fromPromise(async () => ({
        items: await listWorkers(store),
        next: null,
        queued: await countQueuedTurns(store),
      })),

    getSettings: () => fromPromise(store.readSettings),

    putSettings: ({ body, ifMatch }) => {
      const known = findPrograms(machine.env).map(({ provider }) => provider)
      if (body.defaultProvider !== null && !known.includes(body.defaultProvider))
        return fail('unusable', `defaultProvider must be null or one of ${known.join(', ')}.`)
      const mayReplace = (present: Settings): boolean =>
        E.isRight(isUnchanged('the settings', settingsEtag(present), ifMatch))
      const save = async (): Promise<E.Either<Failure, Settings>> => {
        const present = await store.readSettings()
        // A client from before `notify` does not send it, and must not remove it.
        const { notify = present.notify, ...rest } = body
        const settings = notify ? { ...rest, notify } : rest
        if (notify && !present.notify) await skipEarlierNotices(store)
        if (ifMatch === undefined) await store.writeSettings(settings)
        const isSaved = ifMatch === undefined || (await store.replaceSettings(settings, mayReplace))
        return isSaved ? E.right(settings) : changedSinceRead('the settings')
      }
      return catchRejection(save)
    },
  }),
)
