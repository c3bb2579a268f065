import { Agent, Budget } from '@baton/shared'
import {
  Base,
  Count,
  DiffSize,
  list,
  ModelChoice,
  nullable,
  oneOf,
  struct,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineFact, factDecoder, type FactsOf } from '../stream/facts.js'

/** An agent, with `choice` applied. */
export const Contestant = struct({ label: t.string, agent: Agent, choice: nullable(ModelChoice) })
export type Contestant = t.TypeOf<typeof Contestant>

const Seat = t.intersection([Contestant, struct({ taskId: t.string })])
export type Seat = t.TypeOf<typeof Seat>

/** How a task stood when its work had come to rest. */
export const EntrantResult = struct({
  ending: oneOf('finished', 'unfinished', 'deleted'),
  check: nullable(oneOf('passed', 'failed')),
  /** Null if it has no files. */
  diffSize: nullable(DiffSize),
  costUsd: nullable(t.number),
  workedMs: t.number,
})
export type EntrantResult = t.TypeOf<typeof EntrantResult>

export const raceFacts = {
  RaceCreated: defineFact(
    {
      id: t.string,
      description: t.string,
      repo: t.string,
      folder: nullable(t.string),
      base: Base,
      entrants: list(Seat),
      judge: nullable(Seat),
      /** Each task gets these. */
      budget: Budget,
      sandbox: t.boolean,
      unattended: t.boolean,
    },
    { base: ({ base }) => base.commit },
  ),

  /** An entrant's task, or the judge's, exists. If it is missing later, the user has deleted it. */
  SeatTaken: defineFact({ taskId: t.string }, {}),

  EntrantFinished: defineFact({ taskId: t.string, result: EntrantResult }, {}),

  /** Each result, read again when all had finished: the user may have changed or deleted an entrant meanwhile. */
  ResultsConfirmed: defineFact({ results: t.record(t.string, EntrantResult) }, {}),

  /** `verdicts` are best first. They are empty if the judge gave no ranking, and `problem` then says why. */
  RaceJudged: defineFact(
    { verdicts: list(struct({ entrant: Count, reason: t.string })), problem: nullable(t.string) },
    {},
  ),

  EntrantKept: defineFact({ taskId: t.string }, {}),

  OthersCleared: defineFact({ problem: nullable(t.string) }, {}),
}

export type RaceFact = FactsOf<typeof raceFacts>
export const RaceFact = factDecoder(raceFacts)
