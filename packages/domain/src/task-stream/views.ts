import type { Task, TaskSummary } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import { openHandoffsAndNodes, pendingPermissions, toRecord } from '../handoffs/queries.js'
import { oldestFirst } from '../stream/stack.js'
import { defaultAgentName } from '../tasks/state.js'
import { liveRun } from '../workflows/state.js'
import type { TaskState } from './evolve.js'
import { isBusy } from './task-stream.js'

const SUMMARY_CHARS = 500

/** The board stores these. When they change, raise the version of its projection in the store. */
export const toSummary = (task: TaskState): TaskSummary => ({
  id: task.id,
  description: clip(task.description, SUMMARY_CHARS),
  repo: task.repo,
  folder: task.folder,
  status: task.status,
  attachments: task.attachments,
  branch: task.worktree?.branch ?? null,
  worktree: task.worktreeFreed || task.worktree?.onWorkers ? null : (task.worktree?.path ?? null),
  forkedFrom: task.forkedFrom,
  usage: task.usage,
  createdAt: task.createdAt,
  updatedAt: task.updatedAt,
  seq: task.seq,
  base: task.base,
  settingUp: task.settingUp,
  merged: task.merged,
  pushed: task.pushed,
  unmerged: task.unmerged,
  unpushed: task.unpushed,
  operation: task.operation?.operation.type ?? null,
  costIncomplete: task.costIncomplete,
  budget: task.budget,
  unattended: task.unattended,
  workflow: task.workflow && {
    name: task.workflow.name,
    activeNodes: (liveRun(task)?.steps ?? [])
      .filter(({ parent }) => parent === null)
      .map(({ nodeId }) => nodeId),
  },
  busy: isBusy(task),
  handoffCount: task.handoffCount,
  isChat: task.isChat,
  defaultAgent: defaultAgentName(task),
  openHandoffs: openHandoffsAndNodes(task).map((handoff) => ({
    handoffIndex: handoff.index,
    agentName: handoff.agent.name,
    state: toRecord(handoff).state,
    role: handoff.role,
  })),
  permissions: task.openHandoffs.flatMap(pendingPermissions),
  queuedMessages: task.queuedMessages.map((text) => clip(text, SUMMARY_CHARS)),
})

export const toTask = (task: TaskState): Task => ({
  ...toSummary(task),
  description: task.description,
  queuedMessages: task.queuedMessages,
  plan: task.plan,
  graph: task.workflow?.graph ?? null,
  agentChain: [...oldestFirst(task.closedHandoffs), ...openHandoffsAndNodes(task)]
    .sort((a, b) => a.index - b.index)
    .map(toRecord),
})
