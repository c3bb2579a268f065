// Where a line of code came from.
import * as t from 'io-ts'
import { list, nullable, oneOf, struct } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'

/**
 * `handoff`: an agent wrote it. `hand`: it came into a task's files while no agent was at work.
 * `missing`: a task made it, whose record is not here. `outside`: no task did.
 */
export const Origin = oneOf('handoff', 'hand', 'missing', 'outside')
export type Origin = t.TypeOf<typeof Origin>

const originFields = {
  origin: Origin,
  /** Null for a line that is not committed. */
  commit: nullable(t.string),
  taskId: nullable(t.string),
  /** The task's title, or else the commit's subject. */
  title: nullable(t.string),
  handoffIndex: nullable(Count),
  agentName: nullable(t.string),
  model: nullable(t.string),
}

export const LineOrigin = struct(originFields)
export type LineOrigin = t.TypeOf<typeof LineOrigin>

export const Why = struct({
  ...originFields,
  /** The handoff's first prompt. */
  input: nullable(t.string),
  /** The prompt of the turn that wrote the line, if that was a later one. */
  followUp: nullable(t.string),
  /** The handoffs that led to it, outermost first. It is not among them. */
  callers: list(
    struct({
      handoffIndex: Count,
      agentName: t.string,
      model: nullable(t.string),
      input: t.string,
    }),
  ),
  /** What the user had said, which began that chain. */
  userWords: nullable(t.string),
  /** The line itself. */
  text: t.string,
  /** The answer in a sentence. */
  detail: t.string,
})
export type Why = t.TypeOf<typeof Why>

/** A file. Each line's `origin` is an index into `origins`. */
export const Blame = struct({
  repo: t.string,
  path: t.string,
  lines: list(struct({ text: t.string, origin: Count })),
  origins: list(LineOrigin),
})
export type Blame = t.TypeOf<typeof Blame>
