// Reads what has happened in a task: its history, its phases and its agents' activity, in one order.
import type { Client, HistoryEvent, PhaseData, PhaseEvent, TaskSummary } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

export type Entry =
  | { readonly type: 'history'; readonly at: string; readonly event: HistoryEvent }
  | { readonly type: 'activity'; readonly at: string; readonly event: PhaseEvent }
  | { readonly type: 'phase'; readonly at: string; readonly text: string }

/** The task as it was at some moment. What happened up to then is left out. */
export type Since = Pick<TaskSummary, 'seq' | 'updatedAt'>

export const BEGINNING: Since = { seq: 0, updatedAt: '' }

const orEmpty = E.getOrElseW(() => [])

type Read<A> = (client: Client) => Promise<readonly A[]>

const phaseEntries = (phase: PhaseData): readonly (Entry & { type: 'phase' })[] => {
  const { phaseName, startedAt, completedAt, message, error, warning } = phase
  const start = { type: 'phase', at: startedAt, text: `[${phaseName}] Started.` } as const
  const said = message ?? `[${phaseName}] Completed.`
  const warned = warning && !said.includes(warning) ? `${said} Warning: ${warning}` : said
  const end = error ? `[${phaseName}] Failed: ${error}` : warned
  return completedAt ? [start, { type: 'phase', at: completedAt, text: end }] : [start]
}

const phaseReader = (id: string, since: Since): Read<Entry> => {
  const seen = new Set<string>()
  let firstOpen = 0
  return async ({ all }) => {
    const query = { cursor: `${firstOpen}` }
    const phases = orEmpty(await all('phases', { params: { id }, query }))
    const open = phases.find(({ status }) => status !== 'completed') ?? phases.at(-1)
    firstOpen = open?.phaseIndex ?? firstOpen
    return phases.flatMap((phase) =>
      phaseEntries(phase).filter(({ at, text }) => {
        const key = `${phase.phaseIndex} ${text}`
        return at > since.updatedAt && !seen.has(key) && seen.add(key)
      }),
    )
  }
}

const historyReader = (id: string, { seq }: Since): Read<Entry> => {
  let cursor = seq
  return async ({ all }) => {
    const events = orEmpty(await all('history', { params: { id }, query: { cursor: `${cursor}` } }))
    cursor = events.at(-1)?.seq ?? cursor
    return events.map((event) => ({ type: 'history', at: event.timestamp, event }))
  }
}

/** The id of the last activity up to a time, or 0. Null if the server did not answer. */
const lastActivityId = async (client: Client, id: string, upTo: string): Promise<number | null> => {
  const query = { order: 'newest' } as const
  for await (const event of client.items('activity', { params: { id }, query })) {
    if (E.isLeft(event)) return null
    if (event.right.timestamp <= upTo) return event.right.id
  }
  return 0
}

const activityReader = (id: string, since: Since): Read<Entry> => {
  let cursor = since.seq === 0 ? 0 : null
  return async (client) => {
    cursor ??= await lastActivityId(client, id, since.updatedAt)
    if (cursor === null) return []
    const query = { cursor: `${cursor}`, limit: limits.pageItems }
    const events = orEmpty(await client.all('activity', { params: { id }, query }))
    cursor = events.at(-1)?.id ?? cursor
    return events.map((event) => ({ type: 'activity', at: event.timestamp, event }))
  }
}

/** By time. A terminal's handoffs are all recorded at once, so activity also follows its handoff's start. */
const inOrder = (others: readonly Entry[], history: readonly Entry[]): readonly Entry[] => {
  const events = history.map((entry, rank) => ({ entry, at: entry.at, rank }))
  const starts = new Map<string | undefined, (typeof events)[number]>()
  for (const it of events)
    if (it.entry.type === 'history' && it.entry.event.eventType === 'agent_handoff_started')
      starts.set(it.entry.event.data.handoffIndex, it)
  const placed = others.map((entry) => {
    const start = entry.type === 'activity' && starts.get(`${entry.event.handoffIndex}`)
    return start && start.at >= entry.at ? { ...start, entry } : { entry, at: entry.at, rank: -1 }
  })
  return [...events, ...placed]
    .sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at) || a.rank - b.rank)
    .map(({ entry }) => entry)
}

/** Gives what has happened since the previous call. With `isLast`, it keeps nothing for the next. */
export type ReadProgress = (client: Client, isLast: boolean) => Promise<readonly Entry[]>

export const progressReader = (id: string, since: Since): ReadProgress => {
  const readPhases = phaseReader(id, since)
  const readHistory = historyReader(id, since)
  const readActivity = activityReader(id, since)
  let early: readonly Entry[] = []
  return async (client, isLast) => {
    const before = [...early, ...(await readActivity(client))]
    const history = await readHistory(client)
    const phases = await readPhases(client)
    // Activity that came meanwhile may precede that history, or follow history that is not read yet.
    const meanwhile = history.length > 0 ? await readActivity(client) : []
    const isDue = ({ at }: Entry): boolean => isLast || at <= (history.at(-1)?.at ?? '')
    early = meanwhile.filter((entry) => !isDue(entry))
    return inOrder([...phases, ...before, ...meanwhile.filter(isDue)], history)
  }
}
