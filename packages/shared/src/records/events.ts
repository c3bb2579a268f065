import * as t from 'io-ts'
import { fields, nullable, struct } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'

export const HistoryEvent = struct({
  seq: Count,
  timestamp: Timestamp,
  eventType: t.string,
  data: t.record(t.string, t.string, 'an object'),
})
export type HistoryEvent = t.TypeOf<typeof HistoryEvent>

/** The types of activity that Baton writes. Readers accept any other. */
export type PhaseEventType =
  | 'text'
  | 'thinking'
  | 'tool_call'
  | 'tool_result'
  | 'todo'
  | 'user'
  | 'usage'
  | 'agent_spawn'
  | 'agent_complete'
  | 'progress'
  | 'error'

/** One piece of activity. `id` grows through the whole store. */
export const PhaseEvent = fields(
  {
    id: Count,
    type: t.string,
    timestamp: Timestamp,
    content: t.string,
    handoffIndex: nullable(Count),
    phaseIndex: nullable(Count),
  },
  { metadata: t.union([t.UnknownRecord, t.null], 'an object') },
)
export type PhaseEvent = t.TypeOf<typeof PhaseEvent>
