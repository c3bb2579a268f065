import type { HandoffRecord } from '../records/handoff.js'
import type { Task, TaskSummary } from '../records/task.js'
import { clip } from '../text.js'
import { oldestFirst } from './stack.js'
import {
  defaultAgentName,
  isBusy,
  liveRun,
  pendingPermissions,
  type Handoff,
  type TaskState,
} from './state.js'

const SUMMARY_CHARS = 500

const stateOf = (handoff: Handoff): HandoffRecord['state'] => {
  const { type } = handoff.step
  if (handoff.record.outcome !== null) return 'closed'
  if (pendingPermissions(handoff).length > 0) return 'waiting'
  return type === 'queued' || type === 'running' ? type : 'waiting'
}

export const toRecord = (handoff: Handoff): HandoffRecord => ({
  ...handoff.record,
  state: stateOf(handoff),
})

const allOpen = ({ open, nodes }: TaskState): readonly Handoff[] => [
  ...open,
  ...nodes.map(({ handoff }) => handoff),
]

export const toSummary = (state: TaskState): TaskSummary => ({
  id: state.id,
  description: clip(state.description, SUMMARY_CHARS),
  repo: state.address,
  status: state.status,
  attachments: state.attachments,
  branch: state.files.worktree?.branch ?? null,
  worktree:
    (!state.files.freed && !state.files.worktree?.onWorkers && state.files.worktree?.path) || null,
  forkedFrom: state.forkedFrom,
  usage: state.usage,
  createdAt: state.createdAt,
  updatedAt: state.updatedAt,
  seq: state.seq,
  base: state.files.base,
  settingUp: state.files.settingUp,
  merged: state.files.merged,
  pushed: state.files.pushed,
  costIncomplete: state.costIncomplete,
  budget: state.budget,
  unattended: state.unattended,
  workflow: state.workflow && {
    name: state.workflow.name,
    activeNodes: (liveRun(state)?.steps ?? [])
      .filter(({ parent }) => parent === null)
      .map(({ nodeId }) => nodeId),
  },
  busy: isBusy(state),
  handoffCount: state.handoffCount,
  isChat: state.isChat,
  defaultAgent: defaultAgentName(state),
  openHandoffs: allOpen(state).map((handoff) => ({
    handoffIndex: handoff.index,
    agentName: handoff.agent.name,
    state: stateOf(handoff),
    role: handoff.role,
  })),
  permissions: state.open.flatMap(pendingPermissions),
  queuedMessages: state.queuedMessages.map((text) => clip(text, SUMMARY_CHARS)),
})

export const toTask = (state: TaskState): Task => ({
  ...toSummary(state),
  description: state.description,
  queuedMessages: state.queuedMessages,
  plan: state.plan,
  graph: state.workflow?.graph ?? null,
  agentChain: [...oldestFirst(state.closed), ...allOpen(state)]
    .sort((a, b) => a.index - b.index)
    .map(toRecord),
})
