// How a task's work is checked, and how it reaches its base branch.
import * as t from 'io-ts'
import { list, nullable, oneOf, refine, struct, withDefault } from '../codec/combinators.js'
import { Count, Text } from '../codec/scalars.js'

/** A check is `stopped` when it gave no verdict: it was cancelled, ran out of time, or its setup failed. */
export const Verdict = oneOf('passed', 'failed', 'stopped')
export type Verdict = t.TypeOf<typeof Verdict>

/** The repository's check of a task's files as they are now. */
export const CheckResult = struct({
  state: oneOf('running', 'passed', 'failed', 'stopped'),
  /** Both are null for the moment in which Baton reads the files. */
  tree: nullable(t.string),
  command: nullable(t.string),
  detail: nullable(t.string),
  /** The end of what it wrote. A summary leaves it empty. */
  output: withDefault(t.string, ''),
})
export type CheckResult = t.TypeOf<typeof CheckResult>

export const Landing = struct({
  state: oneOf('queued', 'checking', 'repairing', 'landed', 'failed'),
  /** Its place in the queue of `branch`, from 1. Null outside the queue. */
  position: nullable(Count),
  branch: nullable(t.string),
  detail: nullable(t.string),
  /** The commit that it has landed as. */
  commit: nullable(t.string),
  /** Whether the repository's check passed on that very commit. */
  checked: withDefault(t.boolean, false),
  /** How often a failure has gone back to the agent. */
  repairs: withDefault(Count, 0),
  /** The end of what the failed check or hook wrote. A summary leaves it empty. */
  output: withDefault(t.string, ''),
})
export type Landing = t.TypeOf<typeof Landing>

export const isInQueue = (landing: Landing | null): boolean =>
  landing !== null && landing.state !== 'landed' && landing.state !== 'failed'

/** How a task compares with its base branch, and with the other tasks that have work for it. */
export const Drift = struct({
  branch: nullable(t.string),
  /** How many commits of the branch the task's files lack. */
  behind: Count,
  /** The files that would conflict with the branch. */
  conflicts: list(t.string),
  overlaps: list(struct({ taskId: t.string, title: t.string, files: list(t.string) })),
  /** How many open tasks were not compared, because there are too many or git failed. */
  skipped: Count,
})
export type Drift = t.TypeOf<typeof Drift>

export const DependencyState = oneOf('unstarted', 'working', 'unlanded', 'failed', 'deleted', 'met')
export type DependencyState = t.TypeOf<typeof DependencyState>

/** A task whose work another one waits for. */
export const Dependency = struct({ taskId: t.string, title: t.string, state: DependencyState })
export type Dependency = t.TypeOf<typeof Dependency>

export const MAX_PARTS = 50

/** One piece of a job that is split. `after` has the indexes of the pieces that it needs. */
export const Part = struct({ description: Text, after: withDefault(list(Count), []) })
export type Part = t.TypeOf<typeof Part>

export const Parts = refine(
  list(Part),
  `a list of 1 to ${MAX_PARTS} tasks`,
  ({ length }) => length > 0 && length <= MAX_PARTS,
  { minItems: 1, maxItems: MAX_PARTS },
)

/** The task that this one was split from, or the race, replay or schedule that it runs in. */
export const PartOf = struct({ kind: oneOf('split', 'race', 'replay', 'schedule'), id: t.string })
export type PartOf = t.TypeOf<typeof PartOf>

/** A replay's runs stay off the board, and out of search. */
export const isReplayRun = ({ partOf }: { readonly partOf: PartOf | null }): boolean =>
  partOf?.kind === 'replay'
