// The row of agents above a chat: each agent once, in order of appearance.
import type { Conversation } from '@baton/shared'
import type { GraphNode, Outcome } from '@baton/shared/internal'
import type { HandoffFact } from '../handoffs/facts.js'
import type { NodeFact } from '../handoffs/nodes.js'
import { isEventStream, openHandoffsAndNodes } from '../handoffs/queries.js'
import type { Handoff, HandoffsState } from '../handoffs/state.js'
import type { ByFact } from '../stream/tables.js'

/** An agent's latest handoff. One that an import closed has no closing fact, and counts as cancelled. */
interface Appearance {
  readonly agentName: string
  readonly index: number
  readonly outcome: Outcome
}

export interface Pipeline {
  readonly all: readonly Appearance[]
  /** The appearances since the latest lead began. For an event-stream program, only these show. */
  readonly sinceLead: readonly Appearance[]
  /** The nodes that the latest event-stream program announced. */
  readonly graph: readonly GraphNode[]
}

export const emptyPipeline: Pipeline = { all: [], sinceLead: [], graph: [] }

const updateBoth = (
  pipeline: Pipeline,
  change: (appearances: readonly Appearance[]) => readonly Appearance[],
): Pipeline => ({ ...pipeline, all: change(pipeline.all), sinceLead: change(pipeline.sinceLead) })

const opened = (pipeline: Pipeline, agentName: string, index: number): Pipeline => {
  const latest = { agentName, index, outcome: 'cancelled' } as const
  return updateBoth(pipeline, (appearances) =>
    appearances.some((it) => it.agentName === agentName)
      ? appearances.map((it) => (it.agentName === agentName ? latest : it))
      : [...appearances, latest],
  )
}

const closed = (pipeline: Pipeline, fact: { handoffIndex: number; outcome: Outcome }): Pipeline =>
  updateBoth(pipeline, (appearances) =>
    appearances.map((it) =>
      it.index === fact.handoffIndex ? { ...it, outcome: fact.outcome } : it,
    ),
  )

export const pipelineReducers: Partial<ByFact<Pipeline, HandoffFact | NodeFact, Pipeline>> = {
  HandoffOpened: (pipeline, { agent, handoffIndex, role }) => ({
    ...opened(pipeline, agent.name, handoffIndex),
    ...(role === 'lead' && { sinceLead: [] }),
  }),
  NodeStarted: (pipeline, { node, handoffIndex }) => opened(pipeline, node.name, handoffIndex),
  HandoffClosed: closed,
  NodeStopped: closed,
  GraphNoted: (pipeline, { nodes }) => ({ ...pipeline, graph: nodes }),
}

type Progress = Omit<Conversation['pipeline'][number], 'agentName'>

const pending: Progress = { state: 'pending', outcome: null }

export const stagesOf = (
  task: HandoffsState,
  pipeline: Pipeline,
  lead: Handoff | null,
): Conversation['pipeline'] => {
  const program = lead && isEventStream(lead.agent) ? lead : null
  const open = openHandoffsAndNodes(task).filter(({ index }) => index > (program?.index ?? -1))
  const calledNext = task.openHandoffs
    .flatMap(({ intents }) => intents)
    .flatMap((intent) => (intent.type === 'handoff' ? intent.agent.name : []))

  // A later line overrides an earlier one, and an agent keeps its first place.
  const stages = new Map<string, Progress>()
  for (const { name } of program ? pipeline.graph : []) stages.set(name, pending)
  for (const { agentName, index, outcome } of program ? pipeline.sinceLead : pipeline.all)
    stages.set(
      agentName,
      open.some((it) => it.index === index) ? pending : { state: 'completed', outcome },
    )
  for (const name of calledNext) stages.set(name, pending)
  for (const { record, stage } of open)
    if (stage.type !== 'queued' || record.startedAt !== null)
      stages.set(record.agentName, { state: 'active', outcome: null })
  return [...stages].map(([agentName, progress]) => ({ agentName, ...progress }))
}
