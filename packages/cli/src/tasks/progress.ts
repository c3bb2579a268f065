import type { Client, HistoryEvent, PhaseData } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { sanitize } from '../core/terminal.js'

type Line = { readonly at: string; readonly text: string }

const eventText = ({ eventType, data }: HistoryEvent): string | null => {
  const agent = `${data.agentName} (index ${data.handoffIndex})`
  if (eventType === 'agent_handoff_started') return `→ ${agent} started`
  if (eventType === 'agent_handoff_completed') return `← ${agent} ${data.outcome}`
  if (eventType === 'setup_started') return `Setting up: ${data.text}`
  if (data.reason === 'no_worker') return data.detail ?? null
  return data.reason === 'quota' ? `Paused by a limit: ${data.detail}` : null
}

const phaseLines = ({ phaseName, startedAt, completedAt, message, error }: PhaseData): Line[] => {
  const start = { at: startedAt, text: `[${phaseName}] Started.` }
  const end = error ? `[${phaseName}] Failed: ${error}` : (message ?? `[${phaseName}] Completed.`)
  return completedAt ? [start, { at: completedAt, text: end }] : [start]
}

/** Gives a line for each handoff and phase that has started or ended since the previous call. */
export type ReadProgress = (client: Client) => Promise<readonly string[]>

/** Leaves out the events up to `sinceSeq`. Unless that is 0, it also leaves out past phases. */
export const progressReader = (id: string, sinceSeq: number): ReadProgress => {
  const params = { id }
  const phasesSince = sinceSeq === 0 ? '' : new Date(Date.now() - 1000).toISOString()
  const seen = new Set<string>()
  const orEmpty = E.getOrElseW(() => [])
  let seq = sinceSeq
  let firstOpenPhase = 0
  return async ({ all }) => {
    const events = orEmpty(await all('history', { params, query: { cursor: `${seq}` } }))
    const phases = orEmpty(await all('phases', { params, query: { cursor: `${firstOpenPhase}` } }))
    const openPhase = phases.find(({ status }) => status !== 'completed') ?? phases.at(-1)
    seq = events.at(-1)?.seq ?? seq
    firstOpenPhase = openPhase?.phaseIndex ?? firstOpenPhase
    const lines: Line[] = []
    for (const phase of phases)
      for (const line of phaseLines(phase)) {
        const key = `${phase.phaseIndex} ${line.text}`
        if (line.at < phasesSince || seen.has(key)) continue
        seen.add(key)
        lines.push(line)
      }
    for (const event of events) {
      const text = eventText(event)
      if (text) lines.push({ at: event.timestamp, text })
    }
    return lines.sort((a, b) => a.at.localeCompare(b.at)).map(({ text }) => sanitize(text))
  }
}
