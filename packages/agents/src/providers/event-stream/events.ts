// The JSON Lines that an event-stream program prints.
import {
  list,
  match,
  nullable,
  jsonOrNull,
  struct,
  tagged,
  withDefault,
} from '@baton/shared/internal'
import * as t from 'io-ts'

/** Programs in other languages give numbers for ids and objects for responses. Nothing is lost. */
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
const stop = {
  node_id: AsText,
  node_name: optional,
  status: optional,
  response: optional,
  error: optional,
}
const start = { from_agent: optional, handoff_prompt: withDefault(AsText, '') }

const Event = t.union([
  tagged('graph_structure', {
    graph: struct({ nodes: list(struct({ id: AsText, name: optional })) }),
  }),
  tagged('node_start', { node_id: AsText, node_name: optional, ...start }),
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

/** Null for a log line, an unknown event, or a known one that lacks what it needs. */
export const eventIn = (line: string): Event | null => {
  const fields = match(t.UnknownRecord, jsonOrNull(line.trim()))
  return fields && match(Event, { ...fields, type: fields.event_type ?? fields.type })
}
