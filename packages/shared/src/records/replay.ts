import * as t from 'io-ts'
import { list, nullable, oneOf, struct } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'

export const MAX_REPLAYED_TASKS = 100

/** One entrant on one task. A run that is `stopped` has no grade, and counts for nobody. */
const ReplayRun = struct({
  /** Indexes into the replay's `tasks` and `entrants`. */
  task: Count,
  entrant: Count,
  state: oneOf('waiting', 'running', 'passed', 'failed', 'stopped'),
  /** The run's own task, once it has one. */
  taskId: nullable(t.string),
  detail: nullable(t.string),
  costUsd: nullable(t.number),
  minutes: nullable(t.number),
})

export const Replay = struct({
  id: t.string,
  state: oneOf('running', 'done'),
  repo: t.string,
  command: t.string,
  createdAt: Timestamp,
  /** `weak` is true if the check passes with no work at all, and null until that is known. */
  tasks: list(struct({ taskId: t.string, title: t.string, weak: nullable(t.boolean) })),
  entrants: list(
    struct({
      label: t.string,
      passed: Count,
      failed: Count,
      /** How many of `passed` are of weak tasks. */
      weakPasses: Count,
      /** Null unless its programs told the cost of every turn. */
      costUsd: nullable(t.number),
      minutes: t.number,
    }),
  ),
  runs: list(ReplayRun),
  /** Why it ended before its last run. */
  detail: nullable(t.string),
})
export type Replay = t.TypeOf<typeof Replay>
