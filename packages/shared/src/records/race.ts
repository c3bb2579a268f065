import * as t from 'io-ts'
import { list, nullable, oneOf, optionals, refine, struct } from '../codec/combinators.js'
import { Count, Text, Timestamp } from '../codec/scalars.js'
import { DiffSize } from './diff.js'

export const MAX_ENTRANTS = 8

/** An agent, with the program, model and effort to use in place of its own. */
export const Entrant = optionals({
  agentName: nullable(Text),
  provider: nullable(Text),
  model: nullable(Text),
  effort: nullable(Text),
})
export type Entrant = t.TypeOf<typeof Entrant>

export const entrantsFrom = (least: number): t.Type<readonly Entrant[]> =>
  refine(
    list(Entrant),
    `a list of ${least} to ${MAX_ENTRANTS} entrants`,
    ({ length }) => length >= least && length <= MAX_ENTRANTS,
    { minItems: least, maxItems: MAX_ENTRANTS },
  )

/** An agent's name, an entrant's fields, or true for the built-in `reviewer`. */
export const Judge = t.union([t.boolean, Text, Entrant], "true, an agent's name or an object")

const RaceEntrant = struct({
  taskId: t.string,
  /** Its agent, program, model and effort, in a few words. */
  label: t.string,
  /** False until its work has come to rest and has been checked. The fields below are null until then. */
  finished: t.boolean,
  check: nullable(oneOf('passed', 'failed')),
  diffSize: nullable(DiffSize),
  costUsd: nullable(t.number),
  minutes: nullable(t.number),
  /** 1 is the best. Both are null until the race is decided. */
  rank: nullable(Count),
  reason: nullable(t.string),
})

export const Race = struct({
  id: t.string,
  state: oneOf('running', 'decided'),
  description: t.string,
  repo: t.string,
  /** The commit that every entrant began from. */
  commit: t.string,
  createdAt: Timestamp,
  entrants: list(RaceEntrant),
  /** The judge's own task, once it has one. */
  judgeTaskId: nullable(t.string),
  /** What the user should know about the ranking, such as a judge that gave none. */
  detail: nullable(t.string),
  /** The entrant's task that the user has kept. */
  kept: nullable(t.string),
})
export type Race = t.TypeOf<typeof Race>
