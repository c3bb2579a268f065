import type { Client, HistoryEvent, PhaseData } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { tame, tell } from '../terminal.js'

interface Line {
  readonly at: string
  readonly text: string
}

const eventText = ({ eventType, data }: HistoryEvent): string | null => {
  const who = `${data.agentName} (index ${data.handoffIndex})`
  if (eventType === 'agent_handoff_started') return `→ ${who} started`
  if (eventType === 'agent_handoff_completed') return `← ${who} ${data.outcome}`
  if (eventType === 'setup_started') return `Setting up: ${data.text}`
  if (data.reason === 'no_worker') return data.detail ?? null
  return data.reason === 'quota' ? `Paused by a limit: ${data.detail}` : null
}

const phaseLines = ({
  phaseName,
  startedAt,
  completedAt,
  message,
  error,
}: PhaseData): readonly Line[] => [
  { at: startedAt, text: `[${phaseName}] Started.` },
  ...(completedAt
    ? [
        {
          at: completedAt,
          text: error
            ? `[${phaseName}] Failed: ${error}`
            : (message ?? `[${phaseName}] Completed.`),
        },
      ]
    : []),
]

/** Each call tells the handoffs and phases that have begun or ended since the last. */
export const progressTeller = (
  id: string,
  sinceSeq: number,
): ((client: Client) => Promise<void>) => {
  const params = { id }
  const began = sinceSeq === 0 ? '' : new Date(Date.now() - 1000).toISOString()
  const told = new Set<string>()
  let [seq, firstOpen] = [sinceSeq, 0]
  return async ({ all }) => {
    const events = E.getOrElseW(() => [])(
      await all('history', { params, query: { cursor: String(seq) } }),
    )
    const phases = E.getOrElseW(() => [])(
      await all('phases', { params, query: { cursor: String(firstOpen) } }),
    )
    seq = events.at(-1)?.seq ?? seq
    firstOpen =
      (phases.find(({ status }) => status !== 'completed') ?? phases.at(-1))?.phaseIndex ??
      firstOpen
    const lines = [
      ...phases.flatMap((phase) =>
        phaseLines(phase).filter(({ at, text }) => {
          const key = `${phase.phaseIndex} ${text}`
          return at >= began && !told.has(key) && told.add(key)
        }),
      ),
      ...events.flatMap((event) =>
        [eventText(event)].flatMap((text) => (text ? { at: event.timestamp, text } : [])),
      ),
    ]
    for (const { text } of lines.sort((a, b) => a.at.localeCompare(b.at))) tell(tame(text))
  }
}
