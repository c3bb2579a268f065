// Keeps the states of one kind of stream, and carries out commands on them. A command decides and
// appends, and waits for nothing but the store, so no stream's queue is ever held for long.
import { EventEmitter } from 'node:events'
import { refuse, toEntries } from '@baton/domain/engine'
import type { Check, Effect, Entry, Refusal, StreamRules, StreamState } from '@baton/domain/engine'
import { keyedQueue, onAbort } from '@baton/process'
import type { Commit, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import type { Predicate } from 'fp-ts/lib/Predicate.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type * as t from 'io-ts'
import { cancelled, fail, fromPromise, orFail, type Failure, type Fallible } from './failure.js'
import { inQueue } from './waiting.js'

/** How many streams that are not busy stay folded in memory. */
const IDLE_STATES = 16

export interface Change<State, Fact> {
  readonly entries: readonly Entry<Fact>[]
  /** The state after the entries. */
  readonly state: State
  readonly byOtherServer: boolean
}

/** What is stored in one transaction with a command's facts. */
export type Extras = Omit<Commit, 'streamId' | 'entries'>

export interface Streams<State, Fact, Command> {
  readonly create: (id: string, entries: readonly Entry<Fact>[], extras?: Extras) => Fallible<State>
  /** Gives the state after the facts are committed. One stream's commands run in order. */
  readonly execute: (id: string, command: Command, extras?: Extras) => Fallible<State>
  readonly remove: (id: string, check: (state: State) => Check) => Fallible<void>
  /** It never waits for a write. */
  readonly read: (id: string) => Fallible<State>
  /** The busy streams as this server last saw them, which may be a moment behind the others. */
  readonly busy: ReadonlyMap<string, State>
  /** Gives the first state, now or later, for which `holds` is true. */
  readonly waitUntil: (id: string, holds: Predicate<State>, signal: AbortSignal) => Fallible<State>
  /** Calls `listener` after each commit, until the result is called. */
  readonly watch: (listener: (change: Change<State, Fact>) => void) => () => void
  /**
   * Calls `listener` with a stream's state. Unlike with `read`, no commit of this server's can come
   * between the reading and the call.
   */
  readonly withLatest: (id: string, listener: (state: State) => void) => Fallible<void>
  /** Calls `listener` when someone begins to wait for a stream to change. */
  readonly watchWaits: (listener: (id: string) => void) => void
  /** Aborts the stream's effects on this server, and lets none begin, until `over` has settled. */
  readonly halt: (id: string, over: Promise<unknown>) => void
  readonly watchHalts: (listener: (id: string, over: Promise<unknown>) => void) => void
  /** Tells this server that another one has brought a stream to `seq`, or deleted it. */
  readonly catchUp: (id: string, seq: number | 'deleted') => Fallible<unknown>
}

export interface StreamKind<State extends StreamState, Fact, Command> {
  /** For messages, such as "task". */
  readonly name: string
  /** Whether an id can be that of a stream of this kind. */
  readonly hasId?: (id: string) => boolean
  readonly rules: StreamRules<State, Fact, Command, Effect>
  readonly codec: t.Decoder<unknown, Fact>
  /** What the store needs beside the facts of every change, such as the input of its projections. */
  readonly extrasFor?: (change: Change<State, Fact>) => Extras
}

interface Events<State, Fact> {
  change: [Change<State, Fact>]
  wait: [id: string]
  halt: [id: string, over: Promise<unknown>]
  /** One stream's new state, or null once it is deleted. */
  [name: `stream ${string}`]: [State | null]
}

export const createStreams = <State extends StreamState, Fact extends { type: string }, Command>(
  store: Store,
  { name, hasId, rules, codec, extrasFor }: StreamKind<State, Fact, Command>,
): Streams<State, Fact, Command> => {
  const commands = keyedQueue()
  const events = new EventEmitter<Events<State, Fact>>().setMaxListeners(0)
  const busy = new Map<string, State>()
  const idle = new Map<string, State>()
  /** The streams that have an append on its way, and how many reads each has. */
  const appending = new Set<string>()
  const reading = new Map<string, number>()

  const notFound = (id: string): E.Either<Refusal, never> =>
    refuse('not_found', `There is no ${name} with the id "${id}".`)
  const cached = (id: string): State | null => busy.get(id) ?? idle.get(id) ?? null
  const forget = (id: string): void => [busy, idle].forEach((cache) => cache.delete(id))
  const remember = (state: State): void => {
    forget(state.id)
    const cache = rules.isBusy(state) ? busy : idle
    cache.set(state.id, state)
    for (const id of [...idle.keys()].slice(0, -IDLE_STATES)) idle.delete(id)
  }
  const announce = (change: Change<State, Fact>): void => {
    remember(change.state)
    events.emit('change', change)
    events.emit(`stream ${change.state.id}`, change.state)
  }
  const removed = (id: string): void => {
    forget(id)
    events.emit(`stream ${id}`, null)
  }

  const exists = async (id: string): Promise<boolean> =>
    (await store.readFacts(codec, id, 0, 1)).length > 0

  /** Takes in a state that was read. Commits may have been announced while the read was on its way. */
  const adopt = (state: State, entries: readonly Entry<Fact>[]): State => {
    const latest = cached(state.id)
    if (latest && latest.seq >= state.seq) return (remember(latest), latest)
    // The entries may be this server's own, which their append is about to announce.
    if (appending.has(state.id)) return state
    if (store.cluster && entries.length > 0) announce({ entries, state, byOtherServer: true })
    else remember(state)
    return state
  }

  const load = async (id: string): Promise<State | null> => {
    if (hasId && !hasId(id)) return null
    const known = cached(id)
    // Nobody else writes to a store that is not shared.
    if (known && !store.cluster) return adopt(known, [])
    const entries = await store.readFacts(codec, id, known?.seq)
    const state = entries.reduce(rules.evolve, known)
    // No new facts may mean that another server has deleted the stream. A busy one cannot be deleted.
    const isThere = state && (entries.length > 0 || rules.isBusy(state) || (await exists(id)))
    return isThere ? adopt(state, entries) : (removed(id), null)
  }

  const read = (id: string): Fallible<State> =>
    pipe(
      fromPromise(() => {
        reading.set(id, (reading.get(id) ?? 0) + 1)
        return load(id).finally(() => {
          const others = (reading.get(id) ?? 1) - 1
          return others > 0 ? reading.set(id, others) : reading.delete(id)
        })
      }),
      TE.flatMapEither((state) => (state ? E.right(state) : notFound(id))),
    )

  /** Gives null when another server has appended first. */
  const append = (
    id: string,
    before: State | null,
    entries: readonly Entry<Fact>[],
    extras: Extras = {},
  ): Fallible<State | null> =>
    fromPromise(async () => {
      const state = entries.reduce(rules.evolve, before)
      if (!state || (entries.length === 0 && !extras.request)) return state
      const change = { entries, state, byOtherServer: false }
      appending.add(id)
      const result = await store
        .append({ streamId: id, entries, ...extrasFor?.(change), ...extras })
        .finally(() => appending.delete(id))
      if (result === 'appended') return (announce(change), state)
      // The next read adds the other server's facts to the cached state, unless the stream is gone.
      if (!store.cluster || !(await exists(id))) forget(id)
      return null
    })

  const decideAndAppend = (id: string, command: Command, extras?: Extras): Fallible<State> =>
    pipe(
      read(id),
      TE.flatMap((state) => {
        const now = new Date().toISOString()
        const facts = rules.decide(state, command, now)
        return E.isLeft(facts)
          ? TE.left(facts.left)
          : append(id, state, toEntries(state.seq, facts.right, now), extras)
      }),
      TE.flatMap((state) => (state ? TE.right(state) : decideAndAppend(id, command, extras))),
    )

  const remove = (id: string, check: (state: State) => Check): Fallible<void> =>
    pipe(
      read(id),
      TE.tapEither(check),
      TE.flatMap(({ seq }) => fromPromise(() => store.deleteStream(id, seq))),
      TE.flatMap((wasDeleted) =>
        wasDeleted
          ? TE.right(removed(id))
          : fail('conflict', `The ${name} has just been changed. Try again.`),
      ),
    )

  return {
    read,
    busy,
    execute: (id, command, extras) => inQueue(commands, id, decideAndAppend(id, command, extras)),

    create: (id, entries, extras) =>
      pipe(append(id, null, entries, extras), orFail('conflict', `The id ${id} is taken.`)),

    remove: (id, check) => inQueue(commands, id, remove(id, check)),

    waitUntil: (id, holds, signal) => async () => {
      let finish: (result: E.Either<Failure, State>) => void = () => undefined
      const finished = new Promise<E.Either<Failure, State>>((resolve) => (finish = resolve))
      const look = (state: State | null): void =>
        state ? void (holds(state) && finish(E.right(state))) : finish(notFound(id))
      events.on(`stream ${id}`, look)
      const stopListening = onAbort(signal, () => finish(E.left(cancelled)))
      const now = await read(id)()
      if (E.isLeft(now) || holds(now.right)) finish(now)
      else events.emit('wait', id)
      return finished.finally(() => (events.off(`stream ${id}`, look), stopListening()))
    },

    watch: (listener) => {
      events.on('change', listener)
      return () => void events.off('change', listener)
    },

    withLatest: (id, listener) => TE.map((state: State) => listener(cached(id) ?? state))(read(id)),

    watchWaits: (listener) => void events.on('wait', listener),

    halt: (id, over) => void events.emit('halt', id, over),

    watchHalts: (listener) => void events.on('halt', listener),

    catchUp: (id, seq) => {
      if (seq === 'deleted') return TE.fromIO(() => removed(id))
      const isWanted = reading.has(id) || events.listenerCount(`stream ${id}`) > 0
      const known = cached(id)
      const isBehind = known ? known.seq < seq : isWanted
      // In the queue, so that it follows any append of this server's own.
      return isBehind ? inQueue(commands, id, read(id)) : TE.right(null)
    },
  }
}
