import type { TurnHost } from '@baton/agents'
import { onAbort } from '@baton/process'
import type { NewActivity } from '@baton/store'
import { limitOutput } from '../../ports/output-limit.js'
import type { Slot } from './slots.js'
import type { TurnPort, TurnReport } from './turn-port.js'
import { turnPrompts } from './turn-prompts.js'
import { turnSteers, type SteerOptions } from './turn-steers.js'

const SILENCE_CHECK_MS = 500

interface HostOptions extends Pick<SteerOptions, 'addAttachments'> {
  readonly place: Pick<NewActivity, 'taskId' | 'handoffIndex' | 'phaseIndex'>
  readonly silenceSeconds: number
  readonly signal: AbortSignal
  /** The turn's slot, which it gives up while the user is being asked. */
  readonly slot?: Slot
}

/** Connects a program to a turn's port for as long as `use` runs. */
export const withTurnHost = async <A>(
  { send, subscribe, activity }: TurnPort,
  { place, silenceSeconds, slot, addAttachments, ...options }: HostOptions,
  use: (host: TurnHost) => Promise<A>,
): Promise<A> => {
  const { taskId, handoffIndex, phaseIndex } = place
  const [stop, ended] = [new AbortController(), new AbortController()]
  const stopListening = onAbort(options.signal, () => stop.abort())
  const over = AbortSignal.any([stop.signal, ended.signal])

  /** Activity goes first, so that a reader sees what was said before it sees what followed. */
  const sendAfterActivity: TurnPort['send'] = (report) => activity.flush().then(() => send(report))
  /** The program does not wait for a note, but the turn's end must not overtake one. */
  const unsent = new Set<Promise<unknown>>()
  const note = (report: TurnReport, sendIt = send): void => {
    const sending = sendIt(report).finally(() => unsent.delete(sending))
    unsent.add(sending)
  }
  // The fields come before the spread, which V8 then copies much more cheaply.
  const { emit, end: endOutput } = limitOutput((event) =>
    activity.add({ taskId, handoffIndex, phaseIndex, ...event }),
  )

  let heardAtMs = Date.now()
  let isFlaggedSilent = false
  const reportAlive = (): void => {
    heardAtMs = Date.now()
    if (isFlaggedSilent) note({ type: 'NoteSilence', since: null })
    isFlaggedSilent = false
  }
  const prompts = turnPrompts({ send: sendAfterActivity, over, slot, onClosed: reportAlive })
  const silenceTimer = setInterval(() => {
    const isSilent = Date.now() - heardAtMs >= silenceSeconds * 1000 && !prompts.isOpen()
    if (!isSilent || isFlaggedSilent) return
    isFlaggedSilent = true
    note({ type: 'NoteSilence', since: new Date(heardAtMs).toISOString() })
  }, SILENCE_CHECK_MS)

  const noteDelivered = (messageSeq: number): void =>
    note({ type: 'NoteSteer', messageSeq }, sendAfterActivity)
  const steers = turnSteers({ over, emit, addAttachments, noteDelivered })

  const unsubscribe = subscribe((message) => {
    switch (message.type) {
      case 'stop':
        return stop.abort()
      case 'steer':
        return steers.receive(message)
      case 'permission_decided':
      case 'answered':
        return prompts.receive(message)
    }
  })

  return use({
    signal: stop.signal,
    emit,
    waitForCapacity: activity.waitForCapacity,
    reportAlive,
    reportSession: (session) => note({ type: 'NoteSession', session }),
    reportModel: (model, effort) => note({ type: 'NoteModel', model, effort }),
    reportUsage: (usage) => note({ type: 'NoteUsage', usage }),
    reportGraph: (nodes) => note({ type: 'NoteGraph', nodes }),
    requestPermission: prompts.requestPermission,
    askUser: prompts.askUser,
    onSteer: steers.onSteer,
    startNode: async (start) => {
      const receipt = await sendAfterActivity({ type: 'StartNode', ...start })
      return receipt && receipt.handoffCount - 1
    },
    stopNode: async (end) => void (await sendAfterActivity({ type: 'StopNode', ...end })),
    reportCompletion: async (status, summary) => {
      const report = { status, summary, blockedReason: null }
      await sendAfterActivity({ type: 'RecordIntent', intent: { type: 'report', report } })
    },
  }).finally(async () => {
    ended.abort()
    endOutput()
    clearInterval(silenceTimer)
    unsubscribe()
    stopListening()
    await Promise.all(unsent)
  })
}
