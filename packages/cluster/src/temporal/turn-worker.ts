// A worker's side of Temporal. It listens to its pool's queue and to one of its own, which share its slots.
import { createRequire } from 'node:module'
import { createSlots, type Slot } from '@baton/orchestrator'
import { match } from '@baton/shared/internal'
import type * as Activity from '@temporalio/activity'
import type * as Workers from '@temporalio/worker'
import { poolOf, Ticket, type Destination, type Temporal } from '../protocol/queue.js'
import { connect, queueOf, requireHere, workers } from './connection.js'

/** Heartbeats are most of Temporal's load. Three in a timeout allow for one lost and one late. */
const HEARTBEATS_PER_TIMEOUT = 3
/** A turn that gets no slot by then is passed up, and a server offers it to the pool. */
const SLOT_WAIT_MS = 2000

type Options = Partial<Workers.WorkerOptions>

/** Lets Temporal's worker ask for a turn only while one of `slots` is free. */
const tunerFor = (slots: (signal: AbortSignal) => Slot): Workers.TunerHolder => {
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

export const startTurnWorker: Temporal['startTurnWorker'] = async (options, run) => {
  const { name, providers, capacity, drainMs, temporal: settings } = options
  const native = await connect(settings)
  const requireBesideWorker = createRequire(requireHere.resolve('@temporalio/worker'))
  const { Context }: typeof Activity = requireBesideWorker('@temporalio/activity')
  // An open poll of the pool's queue holds a poll slot, but no turn slot until it brings a turn.
  // A turn from the worker's own queue takes a poll slot too, so that the pool is polled less.
  const [turnSlots, pollSlots] = [createSlots(capacity), createSlots(capacity)]

  const runTurn = async (payload: unknown): Promise<void> => {
    const [context, ticket] = [Context.current(), match(Ticket, payload)]
    const heartbeatMs = context.info.heartbeatTimeoutMs ?? 0
    const heartbeats = setInterval(() => context.heartbeat(), heartbeatMs / HEARTBEATS_PER_TIMEOUT)
    const slot = turnSlots(AbortSignal.timeout(SLOT_WAIT_MS))
    if (ticket && (await slot.take())) await run(ticket, context.cancellationSignal, heartbeatMs)
    clearInterval(heartbeats)
    slot.free()
  }

  const runOwnTurn = async (payload: unknown): Promise<void> => {
    const over = new AbortController()
    const pollSlot = pollSlots(over.signal)
    void pollSlot.take('first')
    await runTurn(payload)
    over.abort()
    pollSlot.free()
  }

  const listenTo = (to: Destination, own: Options): Promise<Workers.Worker> =>
    workers.Worker.create({
      connection: native,
      namespace: settings.namespace,
      identity: name,
      taskQueue: queueOf(to),
      maxHeartbeatThrottleInterval: 100,
      maxConcurrentActivityTaskPolls: 2,
      shutdownGraceTime: drainMs,
      ...own,
    })
  const forPool = { activities: { runTurn }, tuner: tunerFor(pollSlots) }
  const forSelf = {
    activities: { runTurn: runOwnTurn },
    maxConcurrentActivityTaskExecutions: capacity + 2,
  }
  const both = [
    await listenTo({ type: 'pool', name: poolOf(providers) }, forPool),
    await listenTo({ type: 'worker', name }, forSelf),
  ]
  return {
    ended: Promise.all(both.map((it) => it.run())).then(() => native.close()),
    drain: () => both.forEach((it) => it.getState() === 'RUNNING' && it.shutdown()),
  }
}
