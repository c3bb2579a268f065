import * as t from 'io-ts'
import { nullable, oneOf, struct } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'

export const HitKind = oneOf('description', 'prompt', 'output', 'command', 'path', 'commit')
export type HitKind = t.TypeOf<typeof HitKind>

export const SearchHit = struct({
  taskId: t.string,
  handoffIndex: nullable(Count),
  kind: HitKind,
  /** One line of the text around the match, which is from `start` up to `end` in it. */
  snippet: t.string,
  start: Count,
  end: Count,
  /** For a command, the id of its event in the task's activity. */
  eventId: nullable(Count),
  title: t.string,
  repo: t.string,
  agentName: nullable(t.string),
  at: Timestamp,
})
export type SearchHit = t.TypeOf<typeof SearchHit>
