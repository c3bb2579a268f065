// Keeps the effects that are running equal to those that `dueEffects` gives. Recovery after a crash
// is no more than its first look at the streams that were busy.
import type { Effect, StreamRules, StreamState } from '@baton/domain/engine'
import * as E from 'fp-ts/lib/Either.js'
import { catchRejection, isFault, type Failure, type Fallible } from './failure.js'
import type { Extras, Streams } from './streams.js'
import { pause } from './waiting.js'

const RETRY_MS = 2000
const HANDED_OVER = Symbol('handed over')

/** Whether an effect was aborted because this server stops or has lost the stream. It stays due. */
export const wasHandedOver = (signal: AbortSignal): boolean => signal.reason === HANDED_OVER

export interface EffectRun<State, Command, Due> {
  /** The state in which the effect became due. */
  readonly state: State
  readonly effect: Due
  /** Aborts when the effect must stop, is no longer due, or is handed over. */
  readonly signal: AbortSignal
  /** Executes a command that carries a result. While the store fails, it tries again. */
  readonly deliver: (command: Command, extras?: Extras) => Fallible<State>
}

/** An effect that is still due when its performer ends is performed again, after a pause if it failed. */
export type Performers<State, Command, Due extends Effect> = {
  readonly [Type in Due['type']]: (
    run: EffectRun<State, Command, Extract<Due, { type: Type }>>,
  ) => Fallible<unknown>
}

/** Which streams' effects this server performs, where several servers share a store. */
export interface Ownership {
  readonly owns: (id: string) => boolean
  /** Asks for a stream. The scheduler's `look` is called if it is given. */
  readonly request: (id: string) => void
  readonly release: (id: string) => void
}

const ownsAll: Ownership = { owns: () => true, request: () => undefined, release: () => undefined }

export interface Scheduler {
  /** Starts and stops effects for a stream's present state. */
  readonly look: (id: string) => Promise<void>
  /** Aborts every effect and waits for them. They go on at the next start. */
  readonly stop: () => Promise<void>
}

export interface SchedulerOptions<State extends StreamState, Fact, Command, Due extends Effect> {
  readonly streams: Streams<State, Fact, Command>
  readonly rules: StreamRules<State, Fact, Command, Due>
  readonly performers: Performers<State, Command, Due>
  readonly startOwnership?: (look: Scheduler['look'], stopping: AbortSignal) => Ownership
  readonly report: (error: unknown) => void
}

interface Running {
  readonly controller: AbortController
  readonly done: Promise<void>
}

export const startScheduler = <State extends StreamState, Fact, Command, Due extends Effect>(
  options: SchedulerOptions<State, Fact, Command, Due>,
): Scheduler => {
  const { streams, rules, performers, report } = options
  /** By the stream's id, and then by the effect's. */
  const running = new Map<string, Map<string, Running>>()
  const halted = new Set<string>()
  const stopping = new AbortController()

  const pauseAfter = async ({ cause, detail }: Failure): Promise<void> => {
    report(cause ?? detail)
    await pause(RETRY_MS, stopping.signal)
  }

  const deliver =
    (id: string, command: Command, extras?: Extras): Fallible<State> =>
    async () => {
      for (;;) {
        const result = await streams.execute(id, command, extras)()
        if (E.isRight(result) || !isFault(result.left)) return result
        await pauseAfter(result.left)
        if (stopping.signal.aborted) return result
      }
    }

  const perform = async (state: State, effect: Due, signal: AbortSignal): Promise<void> => {
    const type: Due['type'] = effect.type
    // TypeScript cannot follow that the performer under a type takes the effect of that type.
    const run = { state, effect: effect as never, signal, deliver: deliver.bind(null, state.id) }
    const result = await catchRejection(async () => performers[type](run)())()
    if (E.isLeft(result) && isFault(result.left)) await pauseAfter(result.left)
  }

  const look = async (id: string): Promise<void> => {
    if (stopping.signal.aborted) return
    const looked = await streams.withLatest(id, (state) => reconcile(state, false))()
    // Nothing else would look again, and the stream's effects would never start.
    if (E.isLeft(looked) && isFault(looked.left)) void pauseAfter(looked.left).then(() => look(id))
  }

  const begin = (state: State, effect: Due): void => {
    const controller = new AbortController()
    const effects = running.get(state.id) ?? new Map<string, Running>()
    if (effect.mustStop) controller.abort()
    const done = perform(state, effect, controller.signal).then(() => {
      effects.delete(effect.id)
      if (effects.size === 0) running.delete(state.id)
      return look(state.id)
    })
    running.set(state.id, effects.set(effect.id, { controller, done }))
  }

  const reconcile = (state: State, byOtherServer: boolean): void => {
    if (stopping.signal.aborted) return
    const effects = running.get(state.id) ?? new Map<string, Running>()
    if (!ownership.owns(state.id)) {
      for (const { controller } of effects.values()) controller.abort(HANDED_OVER)
      return rules.isBusy(state) && !byOtherServer ? ownership.request(state.id) : undefined
    }
    if (!rules.isBusy(state)) ownership.release(state.id)
    const due = halted.has(state.id) ? [] : rules.dueEffects(state)
    for (const [id, { controller }] of effects)
      if (!due.some((effect) => effect.id === id && !effect.mustStop)) controller.abort()
    for (const effect of due) if (!running.get(state.id)?.has(effect.id)) begin(state, effect)
  }

  const ownership = options.startOwnership?.(look, stopping.signal) ?? ownsAll
  streams.watch(({ state, byOtherServer }) => reconcile(state, byOtherServer))
  // A server that does not recover streams at its start must still end the work that a request waits for.
  streams.watchWaits((id) => void (running.has(id) || look(id)))
  streams.watchHalts((id, over) => {
    halted.add(id)
    for (const { controller } of running.get(id)?.values() ?? []) controller.abort()
    void over.then(() => (halted.delete(id), look(id)))
  })

  return {
    look,
    stop: async () => {
      stopping.abort()
      const all = [...running.values()].flatMap((effects) => [...effects.values()])
      for (const { controller } of all) controller.abort(HANDED_OVER)
      await Promise.all(all.map(({ done }) => done))
    },
  }
}
