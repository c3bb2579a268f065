import type { Agent, HandoffRecord, Permission } from '@baton/shared'
import { findNewest, newestWhile } from '../stream/stack.js'
import type { Handoff, HandoffsState, MainAgent, RunningStage, TurnQuestion } from './state.js'
import type { Role, TurnId, TurnMessage } from './values.js'

export const findOpenHandoff = (task: HandoffsState, index: number | null): Handoff | null =>
  task.openHandoffs.find((handoff) => handoff.index === index) ?? null

export const openHandoffsAndNodes = (task: HandoffsState): readonly Handoff[] => [
  ...task.openHandoffs,
  ...task.openNodes.map(({ handoff }) => handoff),
]

export const findHandoff = (task: HandoffsState, index: number | null): Handoff | null => {
  if (index === null) return null
  const isIt = (handoff: Handoff): boolean => handoff.index === index
  return openHandoffsAndNodes(task).find(isIt) ?? findNewest(task.closedHandoffs, isIt)
}

/** The open handoffs that have not been abandoned. */
export const liveHandoffs = (task: HandoffsState): readonly Handoff[] =>
  task.openHandoffs.filter(({ abandoned }) => !abandoned)

/** The handoff of a turn, or null unless exactly that turn is running. */
export const runningHandoff = (task: HandoffsState, turn: TurnId): Handoff | null => {
  const handoff = findOpenHandoff(task, turn.handoffIndex)
  return handoff?.stage.type === 'running' && handoff.attempt === turn.attempt ? handoff : null
}

export const runningStages = (task: HandoffsState): readonly RunningStage[] =>
  task.openHandoffs.flatMap(({ stage }) => (stage.type === 'running' ? stage : []))

export const mustStop = ({ abandoned, stopReason }: Handoff): boolean =>
  abandoned || stopReason !== null

export const hasOpenCallee = (task: HandoffsState, { index }: Handoff): boolean =>
  task.openHandoffs.some(({ record }) => record.parentIndex === index)

/** Whether the user has cancelled or interrupted its turn. They are asked nothing more for it. */
export const isStoppedByUser = ({ abandoned, stopReason }: Handoff): boolean =>
  abandoned || stopReason === 'interrupt'

export const pendingPermissions = (handoff: Handoff): readonly Permission[] =>
  handoff.stage.type === 'running' && !isStoppedByUser(handoff) ? handoff.stage.permissions : []

export const talksToUser = (role: Role): role is MainAgent['role'] =>
  role === 'lead' || role === 'planner'

export const isSameAgent = (a: Agent, b: Agent): boolean =>
  a.name === b.name && a.provider === b.provider

export const isEventStream = ({ provider }: Agent): boolean => provider === 'event-stream'

export const questionInTurn = (handoff: Handoff): TurnQuestion | null =>
  handoff.stage.type === 'running' && !mustStop(handoff) ? handoff.stage.question : null

export const openQuestion = (handoff: Handoff): TurnQuestion | null =>
  handoff.stage.type === 'asking' ? handoff.stage : questionInTurn(handoff)

/** The handoff without what it did after a moment that a rewind went back to. */
export const asRewindLeftIt = (task: HandoffsState, handoff: Handoff): Handoff =>
  task.cutHandoffs.findLast(({ index }) => index === handoff.index) ?? handoff

/** The handoff that a new one `continues`. After a rewind, it is as it was at that moment. */
export const continuedHandoff = (task: HandoffsState, index: number | null): Handoff | null => {
  const rewound = task.rewoundTo?.conversation
  if (rewound?.index === index) return rewound
  const handoff = findHandoff(task, index)
  return handoff && asRewindLeftIt(task, handoff)
}

/** The latest handoff of the user's conversation with a planner or a lead, as a rewind has left it. */
export const conversationOf = (task: HandoffsState, role: MainAgent['role']): Handoff | null => {
  const isIt = (it: Handoff): boolean => it.role === role && !it.record.rewound
  const latest = task.rewoundTo
    ? task.rewoundTo.conversation
    : (task.openHandoffs.findLast(isIt) ?? findNewest(task.closedHandoffs, isIt))
  return latest?.role === role ? continuedHandoff(task, latest.index) : null
}

/** What a turn has been sent since the fact `afterSeq`. A turn that is over is told to stop. */
export const inboxOf = (
  task: HandoffsState,
  turn: TurnId,
  afterSeq: number,
): readonly TurnMessage[] => {
  const handoff = runningHandoff(task, turn)
  return handoff?.stage.type === 'running' && !mustStop(handoff)
    ? newestWhile(handoff.stage.inbox, ({ seq }) => seq > afterSeq)
    : [{ type: 'stop', seq: task.seq }]
}

const stateOf = (handoff: Handoff): HandoffRecord['state'] => {
  const { type } = handoff.stage
  if (handoff.record.outcome !== null) return 'closed'
  if (pendingPermissions(handoff).length > 0 || questionInTurn(handoff)) return 'waiting'
  return type === 'queued' || type === 'running' ? type : 'waiting'
}

export const toRecord = (handoff: Handoff): HandoffRecord => ({
  ...handoff.record,
  state: stateOf(handoff),
})

/** What a handoff has reported, if it has finished without doing its job. */
export const setbackOf = ({
  outcome,
  completionReport: report,
}: Handoff['record']): 'blocked' | 'failed' | null =>
  outcome === 'finished' && report && report.status !== 'complete' ? report.status : null

/** Whether the agent has simply replied, and its reply ends on a question. */
export const endsOnQuestion = ({ statusAtRest, closedHandoffs }: HandoffsState): boolean =>
  statusAtRest.type === 'waiting' &&
  statusAtRest.reason === 'no_report' &&
  /\?\W*$/.test(closedHandoffs?.top.record.output.slice(-100) ?? '')
