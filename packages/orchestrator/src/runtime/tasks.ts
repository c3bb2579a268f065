import { Fact, evolve, foldTask, handoffMarker, initialState, isBusy } from '@baton/shared/internal'
import type { Entry, FactOf, TaskState } from '@baton/shared/internal'
import type { Commit, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Command } from '../core/command.js'
import { decide, type Change } from '../core/decide.js'
import { keyedQueue } from './keyed-queue.js'
import type { TaskHome } from '../sharing/task-home.js'
import { andThen, type Outcome } from './outcome.js'

/** How many tasks that are not busy stay folded in memory. */
const IDLE_STATES = 16

export const noSuchTask = (id: string): Outcome<never> =>
  refuse('not_found', `There is no task with the id "${id}".`)

type Extras = Omit<Commit, 'streamId' | 'task' | 'entries'>

export type Execute = (command: Command, extras?: Extras) => Promise<Outcome>

/** The only way to a task's state. What it does to one task, it does in order. */
export interface Tasks {
  readonly create: (fact: FactOf<'TaskCreated'>, extras?: Extras) => Promise<TaskState>
  /** Stores a task that begins with a whole record, as a fork and an import do. */
  readonly adopt: (change: Change, extras?: Extras) => Promise<TaskState>
  readonly read: (id: string) => Promise<Outcome>
  /** A busy task as this server last saw it, which may be a moment behind the other servers. */
  readonly peek: (id: string) => TaskState | undefined
  /** Resolves after the command's facts are committed. */
  readonly execute: (id: string, command: Command, extras?: Extras) => Promise<Outcome>
  /** Lets no command in while `work` runs, except those that it gives to `execute`. */
  readonly hold: <A>(
    id: string,
    work: (state: TaskState, execute: Execute) => Promise<Outcome<A>>,
  ) => Promise<Outcome<A>>
  /** Deletes a task unless `prepare` refuses. No command comes between the two. */
  readonly remove: <A>(
    id: string,
    prepare: (state: TaskState) => Promise<Outcome<A>>,
  ) => Promise<Outcome<A>>
  /** Reads what another server has added, up to `seq`, if the task is held in memory. */
  readonly catchUp: (id: string, seq: number | 'deleted') => Promise<unknown>
  /** Calls `listener` after each commit, until the result is called. */
  readonly watch: (listener: (change: Change) => void) => () => void
}

export const createTasks = (
  store: Store,
  home: TaskHome,
  now: () => string,
  report: (error: unknown) => void,
): Tasks => {
  const inOrder = keyedQueue()
  const listeners = new Set<(change: Change) => void>()
  const busy = new Map<string, TaskState>()
  const idle = new Map<string, TaskState>()

  const forget = (id: string): void => [busy, idle].forEach((cache) => cache.delete(id))

  const remember = (state: TaskState): void => {
    forget(state.id)
    const cache = isBusy(state) ? busy : idle
    cache.set(state.id, state)
    for (const id of [...idle.keys()].slice(0, -IDLE_STATES)) idle.delete(id)
  }

  /** Facts whose repository or commits could not be fetched. The next read tries again. */
  const unmet = new Map<string, readonly Entry[]>()

  const takeIn = async (state: TaskState, fresh: readonly Entry[]): Promise<void> => {
    const entries = unmet.get(state.id)?.concat(fresh) ?? fresh
    if (entries.length === 0) return
    await home.takeIn(state, entries).then(
      () => unmet.delete(state.id),
      (error: unknown) => (unmet.has(state.id) || report(error), unmet.set(state.id, entries)),
    )
  }

  const announce = (change: Change): void => [...listeners].forEach((listener) => listener(change))

  const loading = new Set<string>()

  const load = (id: string): Promise<Outcome> => (
    loading.add(id),
    readOn(id).finally(() => loading.delete(id))
  )

  const readOn = async (id: string): Promise<Outcome> => {
    const known = busy.get(id) ?? idle.get(id)
    // Nobody else writes to a store that is not shared.
    const entries = known && !store.cluster ? [] : await store.readFacts(Fact, id, known?.seq)
    const folded = known ? entries.reduce(evolve, known) : foldTask(entries)
    if (!folded || (store.cluster && !isBusy(folded) && !(await store.readSummary(id))))
      return (forget(id), noSuchTask(id))
    const state = home.localise(folded)
    await takeIn(state, entries)
    remember(state)
    if (known && entries.length > 0) announce({ entries, state, foreign: true })
    return E.right(state)
  }

  /** False when another writer got there first. */
  const commit = async (
    before: TaskState | null,
    change: Change,
    extras?: Extras,
  ): Promise<boolean> => {
    const { entries, state } = change
    if (entries.length === 0 && !extras?.request) return true
    const activity =
      extras?.activity ??
      entries
        .flatMap((entry) => handoffMarker(state, entry) ?? [])
        .map((event) => ({ ...event, taskId: state.id }))
    await home.giveOut(before, state, entries)
    const result = await store.append({
      streamId: state.id,
      task: state,
      entries,
      ...extras,
      activity,
    })
    if (result === 'conflict') return false
    remember(state)
    announce(change)
    return true
  }

  /** Null when another writer got there first. */
  const attempt = async (
    state: TaskState,
    command: Command,
    extras?: Extras,
  ): Promise<Outcome | null> => {
    const change = decide(state, command, now())
    if (E.isLeft(change)) return change
    if (await commit(state, change.right, extras)) return E.right(change.right.state)
    if (!store.cluster || !(await store.readSummary(state.id))) forget(state.id)
    return null
  }

  const execute = (id: string, command: Command, extras?: Extras): Promise<Outcome> =>
    andThen(
      load(id),
      async (state) => (await attempt(state, command, extras)) ?? execute(id, command, extras),
    )

  const adopt: Tasks['adopt'] = async ({ entries, state }, extras) => {
    const change = { entries, state: home.localise(state) }
    if (!(await commit(null, change, { activity: [], ...extras })))
      throw new Error(`The task id ${change.state.id} is taken.`)
    return change.state
  }

  /** Another server is not held off, so `work` runs again if one has changed what it had seen. */
  const holding = async <A>(
    id: string,
    work: (state: TaskState, execute: Execute) => Promise<Outcome<A>>,
  ): Promise<Outcome<A>> => {
    let seen = await load(id)
    let wasOvertaken = false
    if (E.isLeft(seen)) return seen
    const outcome = await work(seen.right, async (command, extras) => {
      const done = E.isRight(seen) ? await attempt(seen.right, command, extras) : seen
      wasOvertaken ||= done === null
      if (done && E.isRight(done)) seen = done
      return done ?? refuse('conflict', 'The task has just been changed.')
    })
    return wasOvertaken ? holding(id, work) : outcome
  }

  const hold: Tasks['hold'] = (id, work) => inOrder(id, () => holding(id, work))

  return {
    create: (fact, extras) => {
      const entry = { seq: 1, at: now(), fact }
      return adopt({ entries: [entry], state: initialState(entry) }, extras)
    },
    adopt,
    read: (id) => inOrder(id, () => load(id)),
    peek: (id) => busy.get(id),
    execute: (id, command, extras) => inOrder(id, () => execute(id, command, extras)),
    hold,
    catchUp: async (id, seq) =>
      seq === 'deleted'
        ? inOrder(id, async () => forget(id))
        : (loading.has(id) || ((busy.get(id) ?? idle.get(id))?.seq ?? seq) < seq) &&
          inOrder(id, () => load(id)),
    remove: (id, prepare) =>
      hold(id, async (state) => {
        const prepared = await prepare(state)
        if (E.isLeft(prepared)) return prepared
        if (!(await store.deleteStream(id, state.seq)))
          return refuse('conflict', 'The task has just been changed. Try again.')
        forget(id)
        return prepared
      }),
    watch: (listener) => {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}

/** Resolves to the first change of a task that `pick` makes something of, or null on abort. */
export const awaitChange = <A>(
  tasks: Tasks,
  id: string,
  signal: AbortSignal,
  pick: (change: Change) => A | null,
): Promise<A | null> =>
  new Promise((resolve) => {
    const end = (value: A | null): void => {
      unwatch()
      signal.removeEventListener('abort', abort)
      resolve(value)
    }
    const abort = (): void => end(null)
    const unwatch = tasks.watch((change) => {
      const value = change.state.id === id ? pick(change) : null
      if (value !== null) end(value)
    })
    signal.addEventListener('abort', abort)
    if (signal.aborted) abort()
  })

/** With a key, a command that arrives a second time changes nothing. */
export const executeOnce = async (
  { store, tasks }: { readonly store: Store; readonly tasks: Tasks },
  id: string,
  command: Command,
  key?: string,
): Promise<Outcome> => {
  const request = key === undefined ? undefined : { key: `${id} ${key}`, fingerprint: '' }
  return request && (await store.findRequest(request.key))
    ? tasks.read(id)
    : tasks.execute(id, command, { request })
}
