// The rules for a multi-agent program of the user's own, which reports its nodes as they run.
import { byteLength, limits, oldestFirst } from '@baton/shared/internal'
import type { Dialogue, Ending, Fact, Handoff, OpenNode, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { recordFull } from './budget.js'
import { refuse, type CommandOf, type Decision } from './command.js'

/** The conversation so far as the program is given it. When too long, it loses its oldest turns. */
export const contextOf = ({ entryNode, turns }: Dialogue): string => {
  if (turns === null) return ''
  const all = oldestFirst(turns)
  const print = (kept: typeof all): string =>
    JSON.stringify({ entry_agent: entryNode?.name ?? '', turns: kept })
  let room = limits.argumentBytes - byteLength(print([]))
  const lastDropped = all.findLastIndex(
    (turn) => (room -= byteLength(JSON.stringify(turn)) + 1) < 0,
  )
  return print(all.slice(lastDropped + 1))
}

export const startNode = (
  state: TaskState,
  owner: Handoff,
  command: CommandOf<'StartNode'>,
): Decision => {
  const { node, input, opens } = command
  const { entryNode } = owner.dialogue
  const full = recordFull(state)
  if (full) return refuse('conflict', full)
  const isEntry = entryNode ? entryNode.id === node.id : opens
  const parentIndex = command.parentIndex ?? owner.index
  return E.right([
    {
      type: 'NodeStarted',
      handoffIndex: state.handoffCount,
      ownerIndex: owner.index,
      parentIndex,
      node,
      input,
      isEntry,
    },
  ])
}

const stopped = ({ handoff }: OpenNode): Extract<Fact, { type: 'NodeStopped' }> => ({
  type: 'NodeStopped',
  handoffIndex: handoff.index,
  agentName: handoff.record.agentName,
  outcome: 'cancelled',
  error: null,
  output: '',
  awaitsUser: false,
})

export const stopNode = (
  state: TaskState,
  owner: Handoff,
  command: CommandOf<'StopNode'>,
): Decision => {
  const { nodeIndex, output, error, told } = command
  const open = state.nodes.find(({ handoff }) => handoff.index === nodeIndex)
  if (!open) return refuse('conflict', 'That node is not running.')
  const cutShort = !told && (owner.abandoned || owner.stopReason !== null)
  const outcome = error !== null ? 'failed' : cutShort ? 'cancelled' : 'finished'
  // With a message queued, the user has already replied.
  const awaitsUser = told && open.handoff.role === 'entry_node' && state.queuedMessages.length === 0
  return E.right([{ ...stopped(open), outcome, error, output, awaitsUser }])
}

/** No node outlives its program's turn. */
export const nodesLeftBy = (state: TaskState, owner: Handoff, ending: Ending): readonly Fact[] =>
  state.nodes
    .filter(({ ownerIndex }) => ownerIndex === owner.index)
    .map((open) => ({
      ...stopped(open),
      error: ending.type === 'crashed' ? 'Baton stopped while it was running.' : null,
    }))
