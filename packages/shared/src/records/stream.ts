import * as t from 'io-ts'
import { refine, struct, withDefault } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'
import { HistoryEvent, PhaseEvent } from './events.js'
import { HandoffRecord } from './handoff.js'
import { TaskSummary } from './task.js'
import { PhaseData } from './workflow.js'

const event = <K extends string, D extends t.Mixed>(
  kind: K,
  data: D,
): t.ReadonlyC<
  t.ExactC<t.TypeC<{ id: t.Type<number>; taskId: t.StringC; kind: t.LiteralC<K>; data: D }>>
> => struct({ id: Count, taskId: t.string, kind: t.literal(kind), data })

const Handoff = struct({ handoffIndex: Count, record: HandoffRecord, seq: withDefault(Count, 0) })

const known = [
  event('task', TaskSummary),
  event('history', HistoryEvent),
  event('handoff', Handoff),
  event('phase', PhaseData),
  event('activity', PhaseEvent),
  event('deleted', t.unknown),
] as const

/** The events whose kind this version knows. Use `KnownStreamEvent.is` to narrow by `kind`. */
export const KnownStreamEvent = t.union([...known], 'a stream event')
export type KnownStreamEvent = t.TypeOf<typeof KnownStreamEvent>

const knownKinds: readonly string[] = known.map((codec) => codec.type.type.props.kind.value)

const NewerKind = refine(t.string, 'a newer kind', (kind) => !knownKinds.includes(kind))

/** What `/api/events` sends. An event of a newer kind decodes too, with its data unchecked. */
export const StreamEvent = t.union(
  [KnownStreamEvent, struct({ id: Count, taskId: t.string, kind: NewerKind, data: t.unknown })],
  'a stream event',
)
export type StreamEvent = t.TypeOf<typeof StreamEvent>
