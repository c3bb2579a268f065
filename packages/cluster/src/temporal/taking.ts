// A worker's side of Temporal. It listens to its pool's queue and to one of its own, with one set of places.
import { createRequire } from 'node:module'
import { createSlots, Ticket, type Destination, type Slot } from '@baton/orchestrator/for-cluster'
import { match } from '@baton/shared/internal'
import type * as Activity from '@temporalio/activity'
import type * as Workers from '@temporalio/worker'
import { requireHere } from '../optional.js'
import type { Temporal } from '../temporal.js'
import { connect, queueOf, workers } from './connecting.js'

/** Heartbeats are most of Temporal's load, so there are only enough to miss one and be late with the next. */
const BEATS_IN_TIMEOUT = 3
/** A turn that gets no place by then is let go, and a server offers it to the pool. */
const PLACE_WAIT_MS = 2000

type Slots = (signal: AbortSignal) => Slot

/** Lets Temporal's worker ask for a turn only while one of `slots` is free. */
const tunerFor = (slots: Slots): Workers.TunerHolder => {
  const held = new WeakMap<Workers.SlotPermit, Slot>()
  const unused = { type: 'fixed-size', numSlots: 2 } as const
  return {
    workflowTaskSlotSupplier: unused,
    localActivityTaskSlotSupplier: unused,
    nexusTaskSlotSupplier: unused,
    activityTaskSlotSupplier: {
      type: 'custom',
      reserveSlot: async (_, signal) => {
        const [slot, permit] = [slots(signal), {}]
        if (!(await slot.take())) signal.throwIfAborted()
        held.set(permit, slot)
        return permit
      },
      tryReserveSlot: () => null,
      markSlotUsed: () => undefined,
      releaseSlot: ({ permit }) => held.get(permit)?.free(),
    },
  }
}

export const takeTurns: Temporal['takeTurns'] = async (
  settings,
  { name, pool, capacity, drainMs, take },
) => {
  const native = await connect(settings)
  const { Context }: typeof Activity = createRequire(requireHere.resolve('@temporalio/worker'))(
    '@temporalio/activity',
  )
  // A request to the pool that is still open has one of `asks`, but no place yet.
  const [places, asks] = [createSlots(capacity), createSlots(capacity)]

  const runTurn = async (payload: unknown): Promise<void> => {
    const [context, ticket] = [Context.current(), match(Ticket, payload)]
    const heartbeatMs = context.info.heartbeatTimeoutMs ?? 0
    const beating = setInterval(() => context.heartbeat(), heartbeatMs / BEATS_IN_TIMEOUT)
    const late = new AbortController()
    const [place, timer] = [places(late.signal), setTimeout(() => late.abort(), PLACE_WAIT_MS)]
    if (ticket && (await place.take())) await take(ticket, context.cancellationSignal, heartbeatMs)
    clearTimeout(timer)
    clearInterval(beating)
    place.free()
  }

  const runOwnTurn = async (payload: unknown): Promise<void> => {
    const over = new AbortController()
    const ask = asks(over.signal)
    void ask.take('first')
    await runTurn(payload)
    over.abort()
    ask.free()
  }

  const listenTo = (
    to: Destination,
    options: Partial<Workers.WorkerOptions>,
  ): Promise<Workers.Worker> =>
    workers.Worker.create({
      connection: native,
      namespace: settings.namespace,
      identity: name,
      taskQueue: queueOf(to),
      maxHeartbeatThrottleInterval: 100,
      maxConcurrentActivityTaskPolls: 2,
      shutdownGraceTime: drainMs,
      ...options,
    })
  const both = [
    await listenTo({ pool }, { activities: { runTurn }, tuner: tunerFor(asks) }),
    await listenTo(
      { worker: name },
      { activities: { runTurn: runOwnTurn }, maxConcurrentActivityTaskExecutions: capacity + 2 },
    ),
  ]
  return {
    ended: Promise.all(both.map((it) => it.run())).then(() => native.close()),
    drain: () => both.forEach((it) => it.getState() === 'RUNNING' && it.shutdown()),
  }
}
