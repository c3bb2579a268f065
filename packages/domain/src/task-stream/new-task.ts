// The log of a task that Baton makes for the user: a part of a split, or an entrant of a race.
import * as E from 'fp-ts/lib/Either.js'
import type { Refusal } from '../stream/refusal.js'
import { toEntries } from '../stream/stream.js'
import type { TaskCreated } from '../tasks/facts.js'
import { foldTask } from './evolve.js'
import type { Fact, TaskEntry } from './facts.js'
import { decide, type Command } from './task-stream.js'

type NewTask = Pick<TaskCreated, 'id' | 'description' | 'repo' | 'budget'> & Partial<TaskCreated>

export const taskCreated = (fields: NewTask): TaskCreated => ({
  type: 'TaskCreated',
  folder: null,
  defaultAgent: null,
  isChat: false,
  baseBranch: null,
  partOf: null,
  ...fields,
})

/** With its start in the same write, no crash leaves the task made and not started. */
export const startedEntries = (
  facts: readonly [TaskCreated, ...Fact[]],
  start: Command,
  now: string,
): E.Either<Refusal, readonly TaskEntry[]> => {
  const task = foldTask(toEntries(0, facts, now))
  const started = task ? decide(task, start, now) : E.right([])
  return E.map((later: readonly Fact[]) => toEntries(0, [...facts, ...later], now))(started)
}
