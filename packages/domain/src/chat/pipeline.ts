// The row of agents above a chat: each agent once, in order of appearance.
import type { Conversation } from '@baton/shared'
import type { GraphNode, Outcome } from '@baton/shared/internal'
import type { HandoffFact } from '../handoffs/facts.js'
import type { NodeFact } from '../handoffs/nodes.js'
import { findHandoff, isEventStream, openHandoffsAndNodes, setbackOf } from '../handoffs/queries.js'
import type { Handoff, HandoffsState } from '../handoffs/state.js'
import type { OfType } from '../stream/facts.js'
import type { ByFact } from '../stream/tables.js'

/** Each agent's latest handoff. One that an import closed has no closing fact, and counts as cancelled. */
type Appearances = ReadonlyMap<string, { readonly index: number; readonly outcome: Outcome }>
type Closing = 'HandoffClosed' | 'NodeStopped'

export interface Pipeline {
  readonly all: Appearances
  /** The appearances since the latest lead began. For an event-stream program, only these show. */
  readonly sinceLead: Appearances
  /** The nodes that the latest event-stream program announced. */
  readonly graph: readonly GraphNode[]
}

export const emptyPipeline: Pipeline = { all: new Map(), sinceLead: new Map(), graph: [] }

const opened = (pipeline: Pipeline, agentName: string, index: number): Pipeline => ({
  ...pipeline,
  all: new Map(pipeline.all).set(agentName, { index, outcome: 'cancelled' }),
  sinceLead: new Map(pipeline.sinceLead).set(agentName, { index, outcome: 'cancelled' }),
})

const closed = (pipeline: Pipeline, fact: OfType<HandoffFact | NodeFact, Closing>): Pipeline => {
  const { agentName, handoffIndex: index, outcome } = fact
  const update = (latest: Appearances): Appearances =>
    latest.get(agentName)?.index === index
      ? new Map(latest).set(agentName, { index, outcome })
      : latest
  return { ...pipeline, all: update(pipeline.all), sinceLead: update(pipeline.sinceLead) }
}

export const pipelineReducers: Partial<ByFact<Pipeline, HandoffFact | NodeFact, Pipeline>> = {
  HandoffOpened: (pipeline, { agent, handoffIndex, role }) => ({
    ...opened(pipeline, agent.name, handoffIndex),
    ...(role === 'lead' && { sinceLead: new Map() }),
  }),
  NodeStarted: (pipeline, { node, handoffIndex }) => opened(pipeline, node.name, handoffIndex),
  HandoffClosed: closed,
  NodeStopped: closed,
  GraphNoted: (pipeline, { nodes }) => ({ ...pipeline, graph: nodes }),
}

type Stages = Conversation['pipeline']
type Progress = Omit<Stages[number], 'agentName'>

const pending: Progress = { state: 'pending', outcome: null }

const completed = (task: HandoffsState, index: number, outcome: Outcome): Progress => {
  const record = findHandoff(task, index)?.record
  return { state: 'completed', outcome: (record && setbackOf(record)) ?? outcome }
}

export const stagesOf = (task: HandoffsState, pipeline: Pipeline, lead: Handoff | null): Stages => {
  const program = lead && isEventStream(lead.agent) ? lead : null
  const open = openHandoffsAndNodes(task).filter(({ index }) => index > (program?.index ?? -1))
  const calledNext = task.openHandoffs
    .flatMap(({ intents }) => intents)
    .flatMap((intent) => (intent.type === 'handoff' ? intent.agent.name : []))

  // A later line overrides an earlier one, and an agent keeps its first place.
  const stages = new Map<string, Progress>()
  for (const { name } of program ? pipeline.graph : []) stages.set(name, pending)
  for (const [name, { index, outcome }] of program ? pipeline.sinceLead : pipeline.all)
    stages.set(
      name,
      open.some((it) => it.index === index) ? pending : completed(task, index, outcome),
    )
  for (const name of calledNext) stages.set(name, pending)
  for (const { record, stage } of open)
    if (stage.type !== 'queued' || record.startedAt !== null)
      stages.set(record.agentName, { state: 'active', outcome: null })
  return [...stages].map(([agentName, progress]) => ({ agentName, ...progress }))
}
