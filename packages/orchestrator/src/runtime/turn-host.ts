import { randomUUID } from 'node:crypto'
import type { PermissionRequest, TurnHost, Verdict } from '@baton/agents'
import type { FactOf, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { TurnCommand } from '../core/command.js'
import type { Caller, Services } from './services.js'
import type { Slot } from './slots.js'
import { awaitChange } from './tasks.js'

const SILENCE_CHECK_MS = 500

interface HostOptions {
  readonly caller: Caller
  readonly slot: Slot
  readonly signal: AbortSignal
  readonly silenceSeconds: number
}

const verdictOf = (fact: FactOf<'PermissionDecided'> | null): Verdict => {
  if (!fact) return { allowed: false, reason: 'The turn was stopped.', usersReason: null }
  if (fact.decision !== 'deny') return { allowed: true }
  const who = fact.by === 'user' ? 'The user' : 'Baton'
  const usersReason = (fact.by === 'user' && fact.reason?.trim()) || null
  return { allowed: false, reason: `${who} denied this. ${fact.reason ?? ''}`.trim(), usersReason }
}

/** Connects a running program to the core and the activity log. Close it when the turn ends. */
export const openTurnHost = (
  { tasks, activity, now, report }: Services,
  { caller, slot, signal: stop, silenceSeconds }: HostOptions,
): TurnHost & { readonly close: () => void } => {
  const { taskId, handoffIndex, attempt } = caller
  const turn = { handoffIndex, attempt }
  const over = new AbortController()
  const tell = (command: TurnCommand): void => void tasks.execute(taskId, command).catch(report)
  /** Activity goes first, so that a reader sees what a node said before it sees the node stop. */
  const commit = (command: TurnCommand): Promise<TaskState | null> =>
    activity
      .flush()
      .then(() => tasks.execute(taskId, command))
      .then(
        E.getOrElseW(() => null),
        (error: unknown) => (report(error), null),
      )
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
    const decided = awaitChange(tasks, taskId, over.signal, ({ entries }) => {
      const facts = entries.flatMap(({ fact }) => (fact.type === 'PermissionDecided' ? fact : []))
      return facts.find((fact) => fact.permission.permissionId === permissionId) ?? null
    })
    const asked = await tasks.execute(taskId, {
      type: 'RequestPermission',
      ...turn,
      permissionId,
      ...request,
    })
    if (E.isLeft(asked)) return verdictOf(null)
    if (asked.right.status.type === 'waiting') slot.free()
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
        timestamp: now(),
      }),
    room: activity.room,
    heard,
    session: (session) => tell({ type: 'NoteSession', ...turn, session }),
    usage: (usage) => tell({ type: 'NoteUsage', ...turn, usage }),
    permit,
    graph: (nodes) => tell({ type: 'NoteGraph', ...turn, nodes }),
    startNode: async (start) => {
      const state = await commit({ type: 'StartNode', ...turn, ...start })
      return state && state.handoffCount - 1
    },
    stopNode: async (stopped) => void (await commit({ type: 'StopNode', ...turn, ...stopped })),
    conclude: async (status, summary) => {
      const intent = { type: 'report', report: { status, summary, blockedReason: null } } as const
      await commit({ type: 'RecordIntent', ...turn, intent })
    },
    close: () => {
      clearInterval(listening)
      over.abort()
    },
  }
}
