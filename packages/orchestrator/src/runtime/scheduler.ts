import { isBusy, openHandoff, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { dueEffects, type Effect } from '../core/effects.js'
import { finishMerge } from '../review/merge.js'
import { performTurn, reportLostTurn, sideOf, type Deliver } from './perform-turn.js'
import type { Services } from './services.js'
import { performWorkflow } from '../workflows/perform-workflow.js'
import { seeRemoteTurn } from '../remote/see-turn.js'
import { HANDED_OVER } from '../remote/queue.js'
import { startOwning } from '../sharing/ownership.js'
import { pause } from './pause.js'

const RETRY_MS = 2000
/** Timers stand still while a laptop sleeps, so a long wait looks at the clock this often. */
const LONGEST_SLEEP_MS = 10_000

interface Performance {
  readonly controller: AbortController
  readonly done: Promise<void>
}

export interface Scheduler {
  readonly look: (taskId: string) => Promise<void>
  /** Stops every turn and records that. They go on at the next start. */
  readonly stop: () => Promise<void>
}

/**
 * Keeps what is being done equal to what `dueEffects` says, for every task. Recovery is no more
 * than its first look at the tasks that were busy.
 */
export const startScheduler = (services: Services): Scheduler => {
  const { tasks, report } = services
  const performing = new Map<string, Map<string, Performance>>()
  const stopping = new AbortController()

  const deliverTo =
    (taskId: string): Deliver =>
    async (command) => {
      do {
        try {
          return void (await tasks.execute(taskId, command))
        } catch (error) {
          report(error)
          await pause(RETRY_MS, stopping.signal)
        }
      } while (!stopping.signal.aborted)
    }

  const perform = async (state: TaskState, effect: Effect, signal: AbortSignal): Promise<void> => {
    const deliver = deliverTo(state.id)
    if (effect.type === 'Wake') {
      while (!signal.aborted && Date.now() < effect.atMs)
        await pause(Math.min(effect.atMs - Date.now(), LONGEST_SLEEP_MS), signal)
      return signal.aborted ? undefined : deliver({ type: 'Tick' })
    }
    if (effect.type === 'FinishMerge')
      return deliver(await finishMerge(services, state, effect.merge))
    if (effect.type === 'RunWorkflow')
      return effect.stage === 'due'
        ? performWorkflow(services, {
            state,
            executor: effect.attempt,
            signal,
            deliver,
          })
        : deliver({ type: 'EndExecutor', executor: effect.attempt, how: 'crashed', error: null })
    const turn = { handoffIndex: effect.handoffIndex, attempt: effect.attempt }
    const isRemote = effect.stage === 'due' || openHandoff(state, turn.handoffIndex)?.claim
    if (services.queue && isRemote)
      return seeRemoteTurn(services, services.queue, { state, turn, signal, deliver })
    const run = effect.stage === 'due' ? performTurn : reportLostTurn
    return services.inWorktree(state.id, sideOf({ state, turn }), () =>
      run(services, { state, turn, signal, deliver }),
    )
  }

  const look = async (taskId: string): Promise<void> => {
    if (stopping.signal.aborted) return
    const found = await tasks.read(taskId)
    if (E.isRight(found)) reconcile(found.right)
  }

  const begin = (state: TaskState, effect: Effect): void => {
    const controller = new AbortController()
    const current = performing.get(state.id) ?? new Map<string, Performance>()
    const done = perform(state, effect, controller.signal)
      .catch(async (error: unknown) => {
        report(error)
        await pause(RETRY_MS, stopping.signal)
      })
      .then(() => {
        current.delete(effect.id)
        if (current.size === 0) performing.delete(state.id)
        return look(state.id)
      })
      .catch(report)
    performing.set(state.id, current.set(effect.id, { controller, done }))
  }

  const reconcile = (state: TaskState, foreign = false): void => {
    if (stopping.signal.aborted) return
    if (!ownership.holds(state.id)) {
      for (const { controller } of performing.get(state.id)?.values() ?? [])
        controller.abort(HANDED_OVER)
      return isBusy(state) && !foreign ? ownership.want(state.id) : undefined
    }
    if (!isBusy(state)) ownership.release(state.id)
    const due = dueEffects(state)
    for (const [id, { controller }] of performing.get(state.id) ?? []) {
      const effect = due.find((it) => it.id === id)
      if (!effect || ('stage' in effect && effect.stage === 'stop')) controller.abort()
    }
    for (const effect of due) if (!performing.get(state.id)?.has(effect.id)) begin(state, effect)
  }

  const ownership = startOwning({ ...services, look, stopping: stopping.signal })
  tasks.watch(({ state, foreign }) => reconcile(state, foreign))

  return {
    look,
    stop: async () => {
      stopping.abort()
      const all = [...performing.values()].flatMap((effects) => [...effects.values()])
      for (const { controller } of all) controller.abort(HANDED_OVER)
      await Promise.all(all.map(({ done }) => done))
    },
  }
}
