// Works out a task's place in its merge queue.
import type { Place } from './facts.js'
import type { LandingState } from './state.js'

export type QueuedTask = Pick<LandingState, 'id' | 'landing'> & { readonly sandbox: boolean }

const orderOf = ({ id, landing }: QueuedTask): string => `${landing?.entry?.at} ${id}`

/** Those of one repository's tasks that are ahead of `task`, first to last. */
export const tasksAhead = <Other extends QueuedTask>(
  task: QueuedTask,
  others: readonly Other[],
): readonly Other[] =>
  others
    .filter(({ landing }) => landing?.stage === 'queued')
    .filter(({ landing }) => landing?.entry?.branch === task.landing?.entry?.branch)
    .filter((other) => orderOf(other) < orderOf(task))
    .sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1))

const waitsForBase = ({ landing }: QueuedTask): boolean =>
  landing?.attempt.hold?.reason === 'red_base'

/**
 * `tip` must be read after `ahead`, or a task that has just landed would be in neither. `places` is
 * how many checks can run at once.
 */
export const placeInQueue = (
  task: QueuedTask,
  ahead: readonly QueuedTask[],
  tip: string | null,
  places: number,
): Place => {
  const position = ahead.length + 1
  const undecided = ahead.filter((it) => !waitsForBase(it))
  if (undecided.length === 0) return { position, turn: 'next', parent: tip }

  const mayLand = undecided.filter(({ landing }) => !landing?.attempt.setback)
  const parent = mayLand.length > 0 ? (mayLand.at(-1)?.landing?.attempt.commit ?? null) : tip
  // Work from a sandbox must not run outside one before it has landed.
  const isSafe = task.sandbox || !mayLand.some(({ sandbox }) => sandbox)
  // A place that was won is kept, so that no check is thrown away when a task ahead is tried again.
  const hasRoom = mayLand.length < places || task.landing?.place?.parent === parent
  return parent !== null && isSafe && hasRoom
    ? { position, turn: 'behind', parent }
    : { position, turn: 'later', parent: null }
}

export const isSamePlace = (a: Place | null, b: Place): boolean =>
  a?.position === b.position && a.turn === b.turn && a.parent === b.parent
