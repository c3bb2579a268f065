import type { Status } from '@baton/shared'
import { evolve, laneOf, type Entry, type Fact, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { advance } from './advance.js'
import type { Command, Decision, Refusal } from './command.js'
import { statusOf, workingStatus } from './status.js'
import { decideForTurn } from './turn-rules.js'
import { decideForUser } from './user-rules.js'
import { decideForExecutor } from './executor-rules.js'
import { noteFiles } from './file-rules.js'

/** The entries to append, and the state after them. */
export interface Change {
  readonly entries: readonly Entry[]
  readonly state: TaskState
  /** True when another server made it. */
  readonly foreign?: boolean
}

const rule = (state: TaskState, command: Command): Decision => {
  if (command.type === 'Tick') return E.right([])
  if (command.type === 'NoteFiles') return noteFiles(state, command)
  if ('executor' in command) return decideForExecutor(state, command)
  return 'attempt' in command ? decideForTurn(state, command) : decideForUser(state, command)
}

export const extend = (change: Change, facts: readonly Fact[], at: string): Change => {
  const entries = facts.map((fact, offset) => ({ seq: change.state.seq + offset + 1, at, fact }))
  return { entries: [...change.entries, ...entries], state: entries.reduce(evolve, change.state) }
}

/** Adds what the state forces, and only then the status, so that none shows in between. */
export const settle = (change: Change, now: string): Change => {
  const forced = advance(change.state, now)
  if (forced.length > 0) return settle(extend(change, forced, now), now)
  return statusesFrom(change.state).reduce(
    (so, status) =>
      extend(so, [{ type: 'StatusChanged', from: so.state.status.type, status }], now),
    change,
  )
}

/** A task that is asked to work when its budget is already spent still begins before it waits. */
const statusesFrom = (state: TaskState): readonly Status[] => {
  const status = statusOf(state)
  if (isSame(status, state.status)) return []
  const wasAtRest = ['ready', 'finished'].includes(laneOf(state.status))
  return wasAtRest && status.type === 'waiting' ? [workingStatus(state), status] : [status]
}

const isSame = (a: object, b: object): boolean => {
  const keys = Object.keys({ ...a, ...b })
  return JSON.stringify(a, keys) === JSON.stringify(b, keys)
}

/** The whole of Baton's logic for a task: what a command changes, or why it may not. */
export const decide = (
  state: TaskState,
  command: Command,
  now: string,
): E.Either<Refusal, Change> =>
  E.map((facts: readonly Fact[]) => settle(extend({ entries: [], state }, facts, now), now))(
    rule(state, command),
  )
