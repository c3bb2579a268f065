// The agents inside an event-stream program. The program runs them, and Baton records each as a handoff.
import { byteLength, Count, GraphNode, list, nullable, Outcome } from '@baton/shared/internal'
import type { NodeStart, NodeStop } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { limitOnSize } from '../budgets/budgets.js'
import type { FactsOf, OfType } from '../stream/facts.js'
import { noObstacle, refuse, unlessRefused, type Decision } from '../stream/refusal.js'
import { push } from '../stream/stack.js'
import { noChange, type Reducers } from '../stream/tables.js'
import { fromRunningTurn } from './checks.js'
import { defineHandoffFact } from './facts.js'
import { newHandoff, runningSince, withRecord } from './handoff.js'
import { saidIn } from './last-said.js'
import { handoffOpened } from './opening.js'
import { findOpenHandoff, mustStop } from './queries.js'
import { replaceHandoff, type Patch } from './reducers.js'
import type { Dialogue, Handoff, HandoffsState, OpenNode } from './state.js'
import type { Ending } from './values.js'

/** What a node counts as beside its texts, so that a program cannot make empty ones for ever. */
const NODE_BYTES = 4096

export const nodeFacts = {
  GraphNoted: defineHandoffFact({ nodes: list(GraphNode) }, {}),

  NodeStarted: defineHandoffFact(
    {
      /** The handoff of the program that the node is in. */
      ownerIndex: Count,
      parentIndex: Count,
      node: GraphNode,
      input: t.string,
      isEntry: t.boolean,
    },
    {
      history: ({ node, handoffIndex, parentIndex }) => [
        'agent_handoff_started',
        { agentName: node.name, handoffIndex, parentIndex, nodeId: node.id },
      ],
    },
  ),

  NodeStopped: defineHandoffFact(
    {
      agentName: t.string,
      outcome: Outcome,
      error: nullable(t.string),
      output: t.string,
      /** True when the program said that the node which talks with the user has stopped. */
      awaitsUser: t.boolean,
    },
    {
      history: ({ agentName, handoffIndex, outcome, output, awaitsUser }) => [
        'agent_handoff_completed',
        { agentName, handoffIndex, outputLength: output.length, outcome, awaitsUser },
      ],
    },
  ),
}

export type NodeFact = FactsOf<typeof nodeFacts>

const withDialogue = (task: HandoffsState, owner: Handoff, change: Partial<Dialogue>): Patch => ({
  openHandoffs: replaceHandoff(task, { ...owner, dialogue: { ...owner.dialogue, ...change } }),
})

export const nodeReducers: Reducers<HandoffsState, NodeFact> = {
  GraphNoted: noChange,

  NodeStarted: (task, { handoffIndex, ownerIndex, parentIndex, node, input, isEntry }, { at }) => {
    const owner = findOpenHandoff(task, ownerIndex)
    if (!owner) return {}
    const { ranOn } = owner.record
    const role = isEntry && owner.role === 'lead' ? 'entry_node' : 'node'
    const agent = { ...owner.agent, name: node.name }
    const fresh = handoffOpened(task, { agent, role, prompt: input, parent: owner })
    const opened = { ...fresh, handoffIndex, parentIndex }
    const handoff = withRecord(
      { ...newHandoff(opened, owner.depth + 1, null), stage: runningSince(null) },
      { startedAt: at, ranOn, turns: [{ startedAt: at, endedAt: null, ranOn }] },
    )
    return {
      ...(isEntry && withDialogue(task, owner, { entryNode: node })),
      openNodes: [...task.openNodes, { handoff, ownerIndex }],
      handoffCount: handoffIndex + 1,
      recordedBytes: task.recordedBytes + byteLength(input) + NODE_BYTES,
    }
  },

  NodeStopped: (task, { handoffIndex, output, outcome, error }, { at }) => {
    const node = task.openNodes.find(({ handoff }) => handoff.index === handoffIndex)
    if (!node) return {}
    const { handoff } = node
    const owner = findOpenHandoff(task, node.ownerIndex)
    const turns = handoff.record.turns.map((turn) => ({ ...turn, endedAt: at }))
    const closed = withRecord(handoff, { output, outcome, error, turns, completedAt: at })
    const isReply = handoff.role === 'entry_node' && output !== ''
    const reply = { role: 'entry_agent', content: output } as const
    return {
      ...(owner &&
        isReply &&
        withDialogue(task, owner, { turns: push(owner.dialogue.turns, reply) })),
      openNodes: task.openNodes.filter((other) => other !== node),
      closedHandoffs: push(task.closedHandoffs, closed),
      lastSaid: saidIn(output, []) ?? task.lastSaid,
      recordedBytes: task.recordedBytes + byteLength(output),
    }
  },
}

const nodeCancelled = ({ handoff }: OpenNode): OfType<NodeFact, 'NodeStopped'> => ({
  type: 'NodeStopped',
  handoffIndex: handoff.index,
  agentName: handoff.record.agentName,
  outcome: 'cancelled',
  error: null,
  output: '',
  awaitsUser: false,
})

/** No node outlives the turn of its program. */
export const stopNodesOf = (task: HandoffsState, owner: Handoff, ending: Ending): NodeFact[] =>
  task.openNodes
    .filter(({ ownerIndex }) => ownerIndex === owner.index)
    .map((node) => ({
      ...nodeCancelled(node),
      error: ending.type === 'crashed' ? 'Baton stopped while it was running.' : null,
    }))

type Start = t.TypeOf<typeof NodeStart>
type Stop = t.TypeOf<typeof NodeStop>

export const nodeRules = {
  NoteGraph: fromRunningTurn(
    (_, { index }, { nodes }: { nodes: readonly GraphNode[] }): Decision<NodeFact> =>
      E.right([{ type: 'GraphNoted', handoffIndex: index, nodes }]),
  ),

  StartNode: fromRunningTurn((task, owner, start: Start): Decision<NodeFact> => {
    const { node, input } = start
    const { entryNode } = owner.dialogue
    const isEntry = entryNode ? entryNode.id === node.id : start.canBeEntry
    const indexes = { handoffIndex: task.handoffCount, ownerIndex: owner.index }
    const fields = {
      ...indexes,
      parentIndex: start.parentIndex ?? owner.index,
      node,
      input,
      isEntry,
    }
    return unlessRefused([noObstacle(limitOnSize(task))], { type: 'NodeStarted', ...fields })
  }),

  StopNode: fromRunningTurn((task, owner, stop: Stop): Decision<NodeFact> => {
    const { nodeIndex, output, error, reportedByProgram } = stop
    const node = task.openNodes.find(({ handoff }) => handoff.index === nodeIndex)
    if (!node) return refuse('conflict', 'That node is not running.')
    const wasCutShort = !reportedByProgram && mustStop(owner)
    const outcome = error !== null ? 'failed' : wasCutShort ? 'cancelled' : 'finished'
    // With a message queued, the user has replied already.
    const awaitsUser =
      reportedByProgram && node.handoff.role === 'entry_node' && task.queuedMessages.length === 0
    return E.right([{ ...nodeCancelled(node), outcome, error, output, awaitsUser }])
  }),
}
