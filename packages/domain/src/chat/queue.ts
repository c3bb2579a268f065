// The messages that wait for a later turn.
import type { Status } from '@baton/shared'
import { limitOnHandoffs, waitForBudget } from '../budgets/budgets.js'
import { fitsProgram } from '../handoffs/checks.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { continueConversation, currentConversation } from '../handoffs/opening.js'
import { isEventStream, liveHandoffs } from '../handoffs/queries.js'
import type { QueuedMessage } from '../handoffs/state.js'
import { pendingMessages, textsOf } from '../handoffs/user-messages.js'
import { noObstacle, passed, refuse, unlessRefused } from '../stream/refusal.js'
import type { Check, Decision } from '../stream/refusal.js'
import { fitsInPrompt } from '../tasks/state.js'
import { finishedRun, handoffAfterRun } from '../workflows/after-run.js'
import { liveRun, type WorkflowsState } from '../workflows/state.js'
import type { ChatFact } from './facts.js'

export const fitsQueue = (
  task: WorkflowsState,
  text: string,
  others: readonly QueuedMessage[],
): Check => {
  const agent = currentConversation(task)?.agent
  return agent && isEventStream(agent)
    ? fitsProgram('text', text, agent)
    : fitsInPrompt('text, with the messages queued before it,', textsOf(others).join('') + text)
}

/** Passes only for a message that is waiting for a later turn. */
const isWaiting = (task: WorkflowsState, messageSeq: number): Check => {
  const message = pendingMessages(task).find(({ seq }) => seq === messageSeq)
  if (!message)
    return refuse(
      'conflict',
      `No message ${messageSeq} is queued. An agent may just have been given it.`,
    )
  return message.steers === null
    ? passed
    : refuse(
        'conflict',
        'That message is on its way into the running turn, so it can no longer be changed.',
      )
}

export const queueRules = {
  EditMessage: (
    task: WorkflowsState,
    edit: { messageSeq: number; text: string },
  ): Decision<ChatFact> => {
    const { messageSeq, text } = edit
    const others = pendingMessages(task).filter(({ seq }) => seq !== messageSeq)
    const checks = [isWaiting(task, messageSeq), fitsQueue(task, text, others)]
    return unlessRefused(checks, { type: 'MessageEdited', messageSeq, text })
  },

  WithdrawMessages: (
    task: WorkflowsState,
    { messageSeq }: { messageSeq?: number },
  ): Decision<ChatFact> => {
    const none = 'No message is queued. An agent may just have been given it.'
    const allowed =
      messageSeq === undefined
        ? noObstacle(task.queuedMessages.length > 0 ? null : none)
        : isWaiting(task, messageSeq)
    return unlessRefused([allowed], { type: 'MessagesWithdrawn', messageSeq: messageSeq ?? null })
  },
}

/** Whether queued messages have no handoff or workflow to go to, and so need a new handoff. */
const messagesNeedHandoff = (task: WorkflowsState): boolean =>
  task.deliversMessages &&
  task.queuedMessages.length > 0 &&
  liveHandoffs(task).length === 0 &&
  !liveRun(task)

export const advanceChat = (task: WorkflowsState): readonly HandoffFact[] => {
  const { mainAgent } = task
  if (!mainAgent || !messagesNeedHandoff(task) || limitOnHandoffs(task)) return []
  const run = finishedRun(task)
  return [
    run ? handoffAfterRun(task, run, mainAgent.agent) : continueConversation(task, mainAgent, null),
  ]
}

export const chatWait = (task: WorkflowsState): Status | null =>
  messagesNeedHandoff(task) ? waitForBudget(limitOnHandoffs(task)) : null
