// Chooses whom a turn is offered to.
import { findNewest, findOpenHandoff } from '@baton/domain'
import type { Handoff, RunTurn, TaskState } from '@baton/domain'
import { listWorkers, pause, takesTurns, type Ports, type TaskEffectRun } from '@baton/orchestrator'
import type { WorkerInfo } from '@baton/shared'
import type { Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { poolOf, type Destination } from '../protocol/queue.js'

const POLL_MS = 1000

const recentLists = new WeakMap<Store, Promise<readonly WorkerInfo[]>>()

/** For the turns that keep looking. However many they are, they share one read each second. */
export const recentWorkers = (store: Store): Promise<readonly WorkerInfo[]> => {
  const forget = (): void => void setTimeout(() => recentLists.delete(store), POLL_MS).unref()
  const workers = recentLists.get(store) ?? listWorkers(store).finally(forget)
  recentLists.set(store, workers)
  return workers
}

/** The pool of a random worker, weighted by its free slots, or by its size when all are full. */
const choosePool = (workers: readonly WorkerInfo[]): string | null => {
  const hasRoom = workers.some(({ running, capacity }) => running < capacity)
  const weightOf = ({ running, capacity }: WorkerInfo): number =>
    hasRoom ? Math.max(0, capacity - running) : capacity
  let draw = Math.random() * workers.reduce((sum, worker) => sum + weightOf(worker), 0)
  const chosen = workers.find((worker) => (draw -= weightOf(worker)) < 0)
  return chosen ? poolOf(chosen.providers) : null
}

/** The worker that has the agent's conversation, or else the one whose worktree has had its setup. */
const preferredWorker = (task: TaskState, handoff: Handoff): string | null => {
  if (handoff.session) return handoff.sessionOn
  const ranInSameWorktree = ({ worktree, record }: Handoff): boolean =>
    worktree === handoff.worktree && record.ranOn !== null
  const last =
    [...task.openHandoffs, handoff].findLast(ranInSameWorktree) ??
    findNewest(task.closedHandoffs, ranInSameWorktree)
  return last?.record.ranOn ?? null
}

/** Waits until some worker can take the turn, and has the task say so meanwhile. Gives whom to ask, in order. */
export const waitForDestinations = async (
  { store, tasks }: Ports<'store' | 'tasks'>,
  { state, effect: { handoffIndex, attempt }, signal }: TaskEffectRun<RunTurn>,
): Promise<readonly Destination[]> => {
  const handoff = findOpenHandoff(state, handoffIndex)
  if (!handoff) return []
  const { provider } = handoff.agent
  const preferred = preferredWorker(state, handoff)
  const placement = { type: 'NotePlacement', handoffIndex, attempt } as const
  /** False when the turn is no longer due. */
  const note = async (detail: string | null): Promise<boolean> =>
    E.isRight(await tasks.execute(state.id, { ...placement, detail })())

  for (let polls = 0; !signal.aborted; polls++, await pause(POLL_MS, signal)) {
    const all = await (polls === 0 ? listWorkers : recentWorkers)(store)
    const able = all.filter((worker) => takesTurns(worker) && worker.providers.includes(provider))
    const pool = choosePool(able)
    const favourite = able.length > 1 && able.find(({ name }) => name === preferred)
    const first: Destination[] = favourite ? [{ type: 'worker', name: favourite.name }] : []
    if (pool) return (await note(null)) ? [...first, { type: 'pool', name: pool }] : []
    const detail = `No worker that is running has the provider ${provider}. The task goes on when one does.`
    if (polls === 0 && !(await note(detail))) return []
  }
  return []
}
