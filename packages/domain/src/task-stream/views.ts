import type { Task, TaskSummary } from '@baton/shared'
import { clip, withChoice } from '@baton/shared/internal'
import { openQuestions } from '../chat/questions.js'
import { recipientOf } from '../chat/recipient.js'
import {
  asRewindLeftIt,
  openHandoffsAndNodes,
  pendingPermissions,
  toRecord,
} from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import { pendingMessages } from '../handoffs/user-messages.js'
import { hasGoneOn } from '../rewind/state.js'
import { oldestFirst } from '../stream/stack.js'
import { defaultAgentName } from '../tasks/state.js'
import { titleOf } from '../tasks/title.js'
import { liveRun } from '../workflows/state.js'
import type { TaskState } from './evolve.js'
import { isBusy } from './task-stream.js'
import { checkView } from '../checks/checks.js'
import { landingView } from '../landing/view.js'
import { bisectView } from '../bisect/state.js'
import { pullRequestView } from '../forge/state.js'

const SUMMARY_CHARS = 500

type Drafts = Pick<TaskSummary, 'queuedMessages' | 'pendingMessages' | 'rewind'>

/** The texts that the user may still edit, each cut to `chars`. */
const draftsOf = (task: TaskState, chars: number): Drafts => {
  const pending = pendingMessages(task).map(({ seq, text, steers }) => {
    return { seq, text: clip(text, chars), steers }
  })
  const latest = task.rewinds?.top
  const prompt = latest && !hasGoneOn(task, latest) ? clip(latest.prompt, chars) : ''
  return {
    queuedMessages: pending.map(({ text }) => text),
    pendingMessages: pending,
    rewind: latest ? { handoffIndex: latest.handoffIndex, prompt, kept: latest.kept } : null,
  }
}

const talkingTo = (task: TaskState): TaskSummary['talkingTo'] => {
  const recipient = recipientOf(task)
  if (!recipient) return null
  // A rewind brings back an earlier agent, and keeps the choice.
  const agent = withChoice(recipient, task.choice)
  return {
    agentName: agent.name,
    provider: agent.provider,
    model: agent.model,
    effort: agent.effort,
  }
}

const withoutOutput = <A extends { readonly output: string }>(view: A | null): A | null =>
  view && { ...view, output: '' }

/** The board stores these. When they change, raise the version of its projection in the store. */
export const toSummary = (task: TaskState): TaskSummary => ({
  id: task.id,
  title: titleOf(task),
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
  sandbox: task.sandbox,
  workflow: task.workflow && {
    name: task.workflow.name,
    activeNodes: (liveRun(task)?.steps ?? [])
      .filter(({ parent }) => parent === null)
      .map(({ nodeId }) => nodeId),
    stage: task.workflow.stage,
    warning: task.workflow.warning,
  },
  lastSaid: task.lastSaid,
  diffSize: task.measured?.size ?? null,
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
  ...draftsOf(task, SUMMARY_CHARS),
  openQuestions: openQuestions(task),
  questionOptions: openQuestions(task)[0]?.options ?? [],
  talkingTo: talkingTo(task),
  choice: task.choice,
  check: withoutOutput(checkView(task)),
  landing: withoutOutput(landingView(task)),
  willLand: task.landing?.stage === 'planned',
  after: task.dependencies.map(({ taskId }) => taskId),
  dependencies: task.dependencies,
  parts: task.split?.parts.map(({ id }) => id) ?? [],
  partOf: task.partOf,
  bisect: withoutOutput(bisectView(task)),
  issue: task.issue,
  pullRequest: pullRequestView(task),
})

const allHandoffs = (task: TaskState): readonly Handoff[] =>
  [...oldestFirst(task.closedHandoffs), ...openHandoffsAndNodes(task)].sort(
    (a, b) => a.index - b.index,
  )

export const toTask = (task: TaskState): Task => ({
  ...toSummary(task),
  description: task.description,
  ...draftsOf(task, Infinity),
  check: checkView(task),
  landing: landingView(task),
  bisect: bisectView(task),
  plan: task.plan,
  proposedParts: task.proposedParts,
  graph: task.workflow?.graph ?? null,
  agentChain: allHandoffs(task).map(toRecord),
})

/**
 * The task as an agent may read it: a caller does not show what it made of rewound work. The rewound
 * handoffs are still there, to keep the others' places, and must be left out.
 */
export const toTaskForAgents = (task: TaskState): Task => ({
  ...toTask(task),
  description: task.isBriefRewound ? '' : task.description,
  agentChain: allHandoffs(task).map((it) =>
    toRecord(it.record.rewound ? it : asRewindLeftIt(task, it)),
  ),
  rewind: null,
})
