import { randomUUID } from 'node:crypto'
import type { PermissionRequest, TurnHost, Verdict } from '@baton/agents'
import type { Command, OfType, TaskState, TurnId, TurnMessage } from '@baton/domain'
import { keyedQueue, onAbort } from '@baton/process'
import type { NewActivity } from '@baton/store'
import type { ActivityWriter } from '../../ports/activity-writer.js'
import { limitOutput } from '../../ports/output-limit.js'
import type { Slot } from './slots.js'

const SILENCE_CHECK_MS = 500

type Note = 'NoteSession' | 'NoteUsage' | 'NoteSilence' | 'NoteGraph'
type Request = 'StartNode' | 'StopNode' | 'RecordIntent' | 'RequestPermission'
type WithoutTurnId<C> = C extends unknown ? Omit<C, keyof TurnId> : never

/** What a running turn can tell its task. The port adds which turn it is. */
export type TurnReport = WithoutTurnId<OfType<Command, Note | Request>>

/** The task after a report. */
export interface Receipt {
  readonly handoffCount: number
  readonly isWaiting: boolean
}

export const receiptFor = ({ handoffCount, status }: TaskState): Receipt => ({
  handoffCount,
  isWaiting: status.type === 'waiting',
})

/** A running turn's one connection to its task: direct on a server, and over HTTP from a worker. */
export interface TurnPort {
  /** Gives null when the report was refused, or could not be stored. It never rejects. */
  readonly send: (report: TurnReport) => Promise<Receipt | null>
  /** Gives `listener` each message of the turn's inbox, in order, until the result is called. */
  readonly subscribe: (listener: (message: TurnMessage) => void) => () => void
  readonly activity: ActivityWriter
}

interface HostOptions {
  readonly place: Pick<NewActivity, 'taskId' | 'handoffIndex' | 'phaseIndex'>
  readonly silenceSeconds: number
  readonly signal: AbortSignal
  /** The turn's slot, which it gives up while the user is being asked. */
  readonly slot?: Slot
}

type Decided = OfType<TurnMessage, 'permission_decided'>

const stopped: Verdict = { allowed: false, message: 'The turn was stopped.', hasUserReason: false }

const verdictOf = ({ decision, reason, byUser }: Decided): Verdict => {
  if (decision !== 'deny') return { allowed: true }
  const message = `${byUser ? 'The user' : 'Baton'} denied this. ${reason ?? ''}`.trim()
  return { allowed: false, message, hasUserReason: byUser && Boolean(reason?.trim()) }
}

/** Connects a program to a turn's port for as long as `use` runs. */
export const withTurnHost = async <A>(
  { send, subscribe, activity }: TurnPort,
  { place, silenceSeconds, slot, ...options }: HostOptions,
  use: (host: TurnHost) => Promise<A>,
): Promise<A> => {
  const { taskId, handoffIndex, phaseIndex } = place
  const stop = new AbortController()
  const stopListening = onAbort(options.signal, () => stop.abort())
  /** For each open permission, what takes its decision. It takes null when the turn ends first. */
  const openPermissions = new Map<string, (decided: Decided | null) => void>()
  const dropPermissions = (): void => openPermissions.forEach((settle) => settle(null))
  onAbort(stop.signal, dropPermissions)

  const unsubscribe = subscribe((message) => {
    switch (message.type) {
      case 'stop':
        return stop.abort()
      case 'permission_decided':
        return openPermissions.get(message.permissionId)?.(message)
    }
  })

  let heardAtMs = Date.now()
  let isFlaggedSilent = false
  const reportAlive = (): void => {
    heardAtMs = Date.now()
    if (isFlaggedSilent) void send({ type: 'NoteSilence', since: null })
    isFlaggedSilent = false
  }
  const silenceTimer = setInterval(() => {
    const isSilent = Date.now() - heardAtMs >= silenceSeconds * 1000 && openPermissions.size === 0
    if (!isSilent || isFlaggedSilent) return
    isFlaggedSilent = true
    void send({ type: 'NoteSilence', since: new Date(heardAtMs).toISOString() })
  }, SILENCE_CHECK_MS)

  const ask = async (request: PermissionRequest): Promise<Verdict> => {
    const permissionId = randomUUID()
    const decision = new Promise<Decided | null>((settle) =>
      openPermissions.set(permissionId, settle),
    )
    const receipt = stop.signal.aborted
      ? null
      : await send({ type: 'RequestPermission', permissionId, ...request })
    if (receipt?.isWaiting) slot?.free()
    const decided = receipt && (await decision)
    const mayGoOn = decided && (!slot || (await slot.take('first')))
    openPermissions.delete(permissionId)
    reportAlive()
    return mayGoOn ? verdictOf(decided) : stopped
  }

  /** Activity goes first, so that a reader sees what a node said before it sees the node stop. */
  const sendAfterActivity: TurnPort['send'] = (report) => activity.flush().then(() => send(report))
  const prompts = keyedQueue()
  // The fields come before the spread, which V8 then copies much more cheaply.
  const output = limitOutput((event) =>
    activity.add({ taskId, handoffIndex, phaseIndex, ...event }),
  )

  return use({
    signal: stop.signal,
    emit: output.emit,
    waitForCapacity: activity.waitForCapacity,
    reportAlive,
    reportSession: (session) => void send({ type: 'NoteSession', session }),
    reportModel: () => undefined,
    askUser: async () => null,
    onSteer: () => undefined,
    reportUsage: (usage) => void send({ type: 'NoteUsage', usage }),
    reportGraph: (nodes) => void send({ type: 'NoteGraph', nodes }),
    // One at a time, so that "allow for this task" also settles an equal request behind it.
    requestPermission: (request) => prompts('turn', () => ask(request)),
    startNode: async (start) => {
      const receipt = await sendAfterActivity({ type: 'StartNode', ...start })
      return receipt && receipt.handoffCount - 1
    },
    stopNode: async (end) => void (await sendAfterActivity({ type: 'StopNode', ...end })),
    reportCompletion: async (status, summary) => {
      const report = { status, summary, blockedReason: null }
      await sendAfterActivity({ type: 'RecordIntent', intent: { type: 'report', report } })
    },
  }).finally(() => {
    output.end()
    clearInterval(silenceTimer)
    unsubscribe()
    stopListening()
    dropPermissions()
  })
}
