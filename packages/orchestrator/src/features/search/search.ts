// Searches the records of all tasks.
import { setImmediate } from 'node:timers/promises'
import { findWords, wordsOf } from '@baton/domain'
import { isGitUrl } from '@baton/git'
import type { ReplyOf, Routes, SearchHit, TaskSummary } from '@baton/shared'
import { isReplayRun, type QueryOf } from '@baton/shared/internal'
import type { FoundPassage, Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, skip, type Fallible } from '../../engine/failure.js'
import { within } from '../../engine/waiting.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { findCheckout } from '../repositories/find.js'
import { periodOf } from './period.js'

const PASSAGES_AT_ONCE = 100
const USUAL_HITS = 50
/** How long a search waits for the index to reach the end of the log. */
const CATCH_UP_MS = 3000

export type SearchPorts = Ports<'store' | 'repos' | 'server'>
type Found = ReplyOf<Routes['search']>

export interface Search {
  readonly text: string
  readonly before?: number
  readonly limit: number
  readonly accepts: (passage: FoundPassage, task: TaskSummary) => boolean | Promise<boolean>
}

/** A handoff has at most one hit of each kind in a page. */
export const searchRecord = async (
  store: Store,
  search: Search,
  signal: AbortSignal,
): Promise<Found> => {
  const words = wordsOf(search.text)
  // An index that cannot be written, as on a full disk, can still be read.
  const updated = store.updateSearchIndex().then(
    () => true,
    () => false,
  )
  const complete = (await within(CATCH_UP_MS, updated)) ?? false
  const hits = new Map<string, SearchHit>()
  const tasks = new Map<string, TaskSummary | null>()
  let { before } = search
  for (let hasMore = words.length > 0; hasMore && !signal.aborted; await setImmediate()) {
    const passages = await store.findPassages({ words, before, limit: PASSAGES_AT_ONCE })
    hasMore = passages.length === PASSAGES_AT_ONCE
    for (const passage of passages) {
      const { id, taskId, handoffIndex, kind, agentName, at, position, text } = passage
      const key = `${taskId} ${handoffIndex} ${kind}`
      const match = !hits.has(key) && findWords(text, words)
      if (match && !tasks.has(taskId)) tasks.set(taskId, await store.readSummary(taskId))
      const task = tasks.get(taskId)
      if (match && task && !isReplayRun(task) && (await search.accepts(passage, task))) {
        if (hits.size === search.limit)
          return { items: [...hits.values()], next: String(before), complete }
        const eventId = kind === 'command' && handoffIndex !== null ? position : null
        hits.set(key, {
          taskId,
          handoffIndex,
          kind,
          ...match,
          eventId,
          title: task.title,
          repo: task.repo,
          agentName,
          at,
        })
      }
      before = id
    }
  }
  return { items: [...hits.values()], next: null, complete }
}

/** The address by which tasks name a repository that the user typed. One that is gone is taken as typed. */
export const addressOfRepo = (
  ports: SearchPorts,
  typed: string | undefined,
  signal: AbortSignal,
): Fallible<string | null> => {
  if (typed === undefined) return skip
  return isGitUrl(typed)
    ? TE.right(typed)
    : TE.orElseW(() => TE.right(typed))(findCheckout(ports, typed, signal))
}

export const searchRoutes = defineRoutes((ports: SearchPorts) => {
  const { store } = ports

  /** A description belongs to no handoff, and counts for every agent that has worked on its task. */
  const isOfAgent = async ({ taskId, agentName }: FoundPassage, agent: string): Promise<boolean> =>
    (agentName === null ? await store.agentsOfTask(taskId) : [agentName]).some(
      (it) => it.toLowerCase() === agent.toLowerCase(),
    )

  const search = (query: QueryOf<Routes['search']>, signal: AbortSignal): Fallible<Found> =>
    pipe(
      TE.fromEither(periodOf(query)),
      TE.bindTo('period'),
      TE.bind('repo', () => addressOfRepo(ports, query.repo, signal)),
      TE.flatMap(({ period, repo }) => {
        const { q: text, agent, cursor, limit = USUAL_HITS } = query
        const accepts: Search['accepts'] = (passage, task) =>
          (repo === null || task.repo === repo) &&
          period.includes(passage.at) &&
          (!agent || isOfAgent(passage, agent))
        const before = cursor === undefined ? undefined : Number(cursor)
        return fromPromise(() => searchRecord(store, { text, before, limit, accepts }, signal))
      }),
    )

  return { search: ({ query, signal }) => search(query, signal) }
})
