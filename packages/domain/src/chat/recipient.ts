// Which agent gets the user's next message.
import type { Agent } from '@baton/shared'
import { currentConversation } from '../handoffs/opening.js'
import { passed, refuse, type Check } from '../stream/refusal.js'
import { defaultAgentName } from '../tasks/state.js'
import { finishedRun, lastAgentOf } from '../workflows/after-run.js'
import type { WorkflowsState } from '../workflows/state.js'

/** Null when the message starts the task, goes to a workflow's steps, or has nobody to go to. */
export const recipientOf = (task: WorkflowsState): Agent | null => {
  if (task.workflow && task.workflow.stage !== 'over') return null
  const run = finishedRun(task)
  return currentConversation(task)?.agent ?? (run && lastAgentOf(task, run))
}

/** The agent that a request has `named` counts, unless the user is talking with another already. */
export const recipientName = (task: WorkflowsState, named?: string | null): string => {
  const run = task.workflow?.isFollowed ? null : task.workflow
  const current = currentConversation(task)?.agent.name
  const name = run ? (named ?? current ?? lastAgentOf(task, run)?.name) : (current ?? named)
  return name ?? defaultAgentName(task)
}

/** After a run that had no agent, only the user can say who goes on. */
export const hasRecipient = (task: WorkflowsState): Check => {
  const run = finishedRun(task)
  return run && !recipientOf(task)
    ? refuse('conflict', `The workflow "${run.name}" ran no agent. Choose one to go on with.`)
    : passed
}
