// The JSON Lines that an event-stream program prints.
import { jsonOrNull, list, match, nullable, struct, tagged } from '@baton/shared/internal'
import { withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'

/** Takes any value as text, because some programs give numbers for ids and objects for responses. */
const AsText = new t.Type<string>(
  'any value',
  t.string.is,
  (value, context) =>
    value === undefined || value === null
      ? t.failure(value, context)
      : t.success(t.string.is(value) ? value : JSON.stringify(value)),
  t.identity,
)

const optional = nullable(AsText)
const node = { node_id: AsText, node_name: optional }
const stop = { ...node, status: optional, response: optional, error: optional }
const start = { from_agent: optional, handoff_prompt: withDefault(AsText, '') }
const Graph = struct({ nodes: list(struct({ id: AsText, name: optional })) })

const Event = t.union([
  tagged('graph_structure', { graph: Graph }),
  tagged('node_start', { ...node, ...start }),
  tagged('parallel_node_start', {
    node_ids: list(AsText),
    node_names: withDefault(list(optional), []),
    ...start,
  }),
  tagged('node_stream', { node_id: AsText, data: AsText }),
  tagged('node_stop', stop),
  tagged('parallel_node_stop', stop),
  tagged('workflow_complete', {}),
  tagged('workflow_error', { error: optional, error_message: optional }),
])
export type Event = t.TypeOf<typeof Event>
export type StartEvent = Extract<Event, { handoff_prompt: string }>
export type StopEvent = Extract<Event, { response: unknown }>

/** Null for a log line, an unknown event, or a known one that lacks what it needs. */
export const parseEvent = (line: string): Event | null => {
  const fields = match(t.UnknownRecord, jsonOrNull(line.trim()))
  return fields && match(Event, { ...fields, type: fields.event_type ?? fields.type })
}
