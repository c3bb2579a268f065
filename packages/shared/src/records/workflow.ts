import * as t from 'io-ts'
import { list, nullable, oneOf, struct, withDefault } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'
import { PhaseEvent } from './events.js'

export const DEFAULT_PHASE_ICON = '●'

export const Graph = struct({
  nodes: list(
    struct({ id: t.string, type: t.string, phaseName: nullable(t.string), phaseIcon: t.string }),
  ),
  edges: list(struct({ from: t.string, to: t.string, conditional: t.boolean })),
})
export type Graph = t.TypeOf<typeof Graph>

/** An agent inside an event-stream program. */
export const GraphNode = struct({ id: t.string, name: t.string })
export type GraphNode = t.TypeOf<typeof GraphNode>

export const outlineFields = {
  name: t.string,
  description: t.string,
  /** Each role's default agent. */
  roles: t.record(t.string, t.string),
  graph: Graph,
  /** For one written in TSX, what `baton build` makes of it. */
  markdown: nullable(t.string),
}

export const WorkflowInfo = struct({ ...outlineFields, source: t.string, path: nullable(t.string) })
export type WorkflowInfo = t.TypeOf<typeof WorkflowInfo>

/** An event whose metadata has this shape shows as a to-do list while its phase runs. */
export const Todos = struct({ todos: list(struct({ title: t.string, state: t.string })) })

/** One run of one node. */
export const PhaseData = struct({
  phaseIndex: Count,
  nodeId: t.string,
  phaseName: t.string,
  phaseIcon: t.string,
  message: nullable(t.string),
  status: oneOf('running', 'completed', 'error'),
  startedAt: Timestamp,
  completedAt: nullable(Timestamp),
  durationMs: nullable(Count),
  eventCount: Count,
  /** The first 50, each cut at 1 KB. */
  events: list(PhaseEvent),
  handoffIndexes: list(Count),
  error: nullable(t.string),
  /** Why a completed phase is no success, as for a check that failed or an agent that is blocked. */
  warning: nullable(t.string),
  todos: withDefault(Todos.type.type.props.todos, []),
  /** The id of the last event that `eventCount` counts. */
  lastEventId: withDefault(Count, 0),
})
export type PhaseData = t.TypeOf<typeof PhaseData>

/** An agent inside an event-stream program begins. `parentIndex` is the node that handed off to it. */
export const NodeStart = t.type({
  node: GraphNode,
  input: t.string,
  parentIndex: nullable(Count),
  /** Whether it may become the node that talks to the user. A parallel node may not. */
  canBeEntry: t.boolean,
})

export const NodeStop = t.type({
  nodeIndex: Count,
  output: t.string,
  error: nullable(t.string),
  /** False for a node that was still running when the program ended. */
  reportedByProgram: t.boolean,
})
