import { byteLength } from '../text.js'
import { newHandoff } from './evolve-handoff.js'
import type { FactOf } from './fact.js'
import { push } from './stack.js'
import { openHandoff, type Dialogue, type Handoff, type TaskState } from './state.js'

/** What a record costs beside its texts, so that a program cannot make empty ones for ever. */
const RECORD_BYTES = 4096

const withDialogue = (
  state: TaskState,
  ownerIndex: number,
  change: (dialogue: Dialogue) => Dialogue,
): readonly Handoff[] =>
  state.open.map((it) => (it.index === ownerIndex ? { ...it, dialogue: change(it.dialogue) } : it))

export const startNode = (state: TaskState, fact: FactOf<'NodeStarted'>, at: string): TaskState => {
  const { handoffIndex, ownerIndex, parentIndex, node, isEntry } = fact
  const owner = openHandoff(state, ownerIndex)
  if (!owner) return state
  const role = isEntry && owner.role === 'lead' ? 'entry_node' : 'node'
  const job = {
    handoffIndex,
    parentIndex,
    role,
    agent: { ...owner.agent, name: node.name },
  } as const
  const prompt = { instructions: '', recap: '', news: fact.input, delivered: 0, briefed: false }
  const made = newHandoff(
    {
      type: 'HandoffOpened',
      ...job,
      ...prompt,
      continues: null,
      session: null,
      triedAgents: [],
      call: null,
      side: owner.side,
      phaseIndex: owner.phaseIndex,
    },
    owner,
    null,
  )
  const { ranOn } = owner.record
  const handoff: Handoff = {
    ...made,
    step: { type: 'running', since: null, permissions: [] },
    record: {
      ...made.record,
      startedAt: at,
      ranOn,
      turns: [{ startedAt: at, endedAt: null, ranOn }],
    },
  }
  return {
    ...state,
    open: isEntry
      ? withDialogue(state, ownerIndex, (it) => ({ ...it, entryNode: node }))
      : state.open,
    nodes: [...state.nodes, { handoff, ownerIndex, node }],
    handoffCount: handoffIndex + 1,
    nodeCount: state.nodeCount + 1,
    recordedBytes: state.recordedBytes + byteLength(fact.input) + RECORD_BYTES,
  }
}

export const stopNode = (state: TaskState, fact: FactOf<'NodeStopped'>, at: string): TaskState => {
  const open = state.nodes.find(({ handoff }) => handoff.index === fact.handoffIndex)
  if (!open) return state
  const { output, outcome, error } = fact
  const { handoff, ownerIndex } = open
  const turns = handoff.record.turns.map((turn) => ({ ...turn, endedAt: at }))
  const record = { ...handoff.record, output, outcome, error, turns, completedAt: at }
  const replied = (it: Dialogue): Dialogue => ({
    ...it,
    turns: push(it.turns, { role: 'entry_agent', content: output }),
  })
  return {
    ...state,
    open:
      handoff.role === 'entry_node' && output
        ? withDialogue(state, ownerIndex, replied)
        : state.open,
    nodes: state.nodes.filter((other) => other !== open),
    closed: push(state.closed, { ...handoff, record }),
    recordedBytes: state.recordedBytes + byteLength(output),
  }
}
