import { Budget, Usage } from '@baton/shared'
import { CommitId, Count, list, nullable, oneOf, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { Contestant } from '../races/facts.js'
import { defineFact, factDecoder, type FactsOf } from '../stream/facts.js'

/** A task whose work has landed, with all that a run needs of it. */
const ReplayedTask = struct({
  taskId: t.string,
  title: t.string,
  description: t.string,
  /** Null has Baton write one from the description. */
  prompt: nullable(t.string),
  folder: nullable(t.string),
  branch: nullable(t.string),
  start: CommitId,
  /** Its landed work, on top of `start`. */
  solution: CommitId,
})
export type ReplayedTask = t.TypeOf<typeof ReplayedTask>

export const Grade = struct({
  verdict: oneOf('passed', 'failed', 'stopped'),
  detail: t.string,
  usage: Usage,
  costIncomplete: t.boolean,
  workedMs: t.number,
})
export type Grade = t.TypeOf<typeof Grade>

export const replayFacts = {
  ReplayCreated: defineFact(
    {
      id: t.string,
      repo: t.string,
      command: t.union([t.string, list(t.string)]),
      /** The globs of the files that are taken from the solution. */
      tests: list(t.string),
      tasks: list(ReplayedTask),
      entrants: list(Contestant),
      /** The id of each run's task. The runs of one task are together, in the order of the entrants. */
      runIds: list(t.string),
      /** `budget` is for all the runs together, and `runBudget` for each. */
      budget: Budget,
      runBudget: Budget,
      sandbox: t.boolean,
      unattended: t.boolean,
    },
    {},
  ),

  /** `budget` is what the run may spend. */
  RunBegun: defineFact({ run: Count, budget: Budget }, {}),

  /** The run's task exists. If it is missing later, the user has deleted it. */
  RunSeated: defineFact({ run: Count }, {}),

  RunGraded: defineFact({ run: Count, grade: Grade }, {}),

  /** Whether the check passes on a task with no work at all. Null if it gave no result. */
  BaselineGraded: defineFact({ task: Count, passes: nullable(t.boolean) }, {}),

  ReplayStopped: defineFact({ detail: t.string }, {}),
}

export type ReplayFact = FactsOf<typeof replayFacts>
export const ReplayFact = factDecoder(replayFacts)
