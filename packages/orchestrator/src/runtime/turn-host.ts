import { randomUUID } from 'node:crypto'
import type { PermissionRequest, TurnHost, Verdict } from '@baton/agents'
import type { FactOf } from '@baton/shared/internal'
import type { TurnCommand } from '../core/command.js'
import type { ActivityWriter } from './activity-writer.js'
import type { Caller } from './services.js'
import type { Slot } from './slots.js'

/** A turn's way to the core: directly on a server, and over HTTP from a worker. */
export interface TurnLink {
  /** Null when the command was refused. */
  readonly send: (
    command: TurnCommand,
  ) => Promise<{ readonly handoffCount: number; readonly isWaiting: boolean } | null>
  /** Call it before the request is sent. Null once the signal aborts. */
  readonly decision: (permissionId: string, signal: AbortSignal) => Promise<Ruling | null>
  readonly activity: ActivityWriter
  readonly report: (error: unknown) => void
}

type Ruling = Pick<FactOf<'PermissionDecided'>, 'decision' | 'reason'> & { readonly by: string }

const SILENCE_CHECK_MS = 500

interface HostOptions {
  readonly caller: Omit<Caller, 'role'>
  readonly slot: Slot
  readonly signal: AbortSignal
  readonly silenceSeconds: number
}

const verdictOf = (fact: Ruling | null): Verdict => {
  if (!fact) return { allowed: false, message: 'The turn was stopped.', hasUserReason: false }
  if (fact.decision !== 'deny') return { allowed: true }
  const who = fact.by === 'user' ? 'The user' : 'Baton'
  const hasUserReason = fact.by === 'user' && Boolean(fact.reason?.trim())
  return {
    allowed: false,
    message: `${who} denied this. ${fact.reason ?? ''}`.trim(),
    hasUserReason,
  }
}

/** Connects a running program to the core and the activity log. Close it when the turn ends. */
export const openTurnHost = (
  { send, decision, activity, report }: TurnLink,
  { caller, slot, signal: stop, silenceSeconds }: HostOptions,
): TurnHost & { readonly close: () => void } => {
  const { taskId, handoffIndex, attempt } = caller
  const turn = { handoffIndex, attempt }
  const over = new AbortController()
  const tell = (command: TurnCommand): void => void send(command).catch(report)
  /** Activity goes first, so that a reader sees what a node said before it sees the node stop. */
  const commit: TurnLink['send'] = (command) =>
    activity
      .flush()
      .then(() => send(command))
      .catch((error: unknown) => (report(error), null))
  let prompts = 0
  let heardMs = Date.now()
  let flagged = false

  const heard = (): void => {
    heardMs = Date.now()
    if (flagged) tell({ type: 'NoteSilence', ...turn, since: null })
    flagged = false
  }

  const listening = setInterval(() => {
    if (flagged || prompts > 0 || Date.now() - heardMs < silenceSeconds * 1000) return
    flagged = true
    tell({ type: 'NoteSilence', ...turn, since: new Date(heardMs).toISOString() })
  }, SILENCE_CHECK_MS)

  /** While the user is being asked, another turn may have this one's place. */
  const ask = async (request: PermissionRequest): Promise<Verdict> => {
    const permissionId = randomUUID()
    const decided = decision(permissionId, over.signal)
    const asked = await send({ type: 'RequestPermission', ...turn, permissionId, ...request })
    if (!asked) return verdictOf(null)
    if (asked.isWaiting) slot.free()
    const fact = await decided
    return verdictOf(fact && (await slot.take('first')) ? fact : null)
  }

  // One prompt at a time, so that "allow for this task" also settles its twin behind it.
  let lastPrompt: Promise<unknown> = Promise.resolve()
  const permit = (request: PermissionRequest): Promise<Verdict> => {
    prompts += 1
    const verdict = lastPrompt
      .then(() => ask(request))
      .catch((error: unknown) => {
        report(error)
        return verdictOf(null)
      })
      .finally(() => {
        prompts -= 1
        heard()
      })
    lastPrompt = verdict
    return verdict
  }

  stop.addEventListener('abort', () => over.abort(), { once: true })
  return {
    signal: stop,
    emit: (event) =>
      activity.add({
        handoffIndex,
        ...event,
        taskId,
        phaseIndex: caller.phaseIndex,
        timestamp: new Date().toISOString(),
      }),
    waitForCapacity: activity.room,
    reportAlive: heard,
    reportSession: (session) => tell({ type: 'NoteSession', ...turn, session }),
    reportUsage: (usage) => tell({ type: 'NoteUsage', ...turn, usage }),
    requestPermission: permit,
    reportGraph: (nodes) => tell({ type: 'NoteGraph', ...turn, nodes }),
    startNode: async ({ canBeEntry, ...start }) => {
      const state = await commit({ type: 'StartNode', ...turn, ...start, opens: canBeEntry })
      return state && state.handoffCount - 1
    },
    stopNode: async ({ reportedByProgram: told, ...stopped }) =>
      void (await commit({ type: 'StopNode', ...turn, ...stopped, told })),
    reportCompletion: async (status, summary) => {
      const intent = { type: 'report', report: { status, summary, blockedReason: null } } as const
      await commit({ type: 'RecordIntent', ...turn, intent })
    },
    close: () => {
      clearInterval(listening)
      over.abort()
    },
  }
}
