// Gets a new message of the user's to an agent.
import type { Agent, Budget } from '@baton/shared'
import type { ModelChoice } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { changeBudget, limitOnSize, limitOnTurns, type BudgetFact } from '../budgets/budgets.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { handoffClosed, turnRetried } from '../handoffs/next-turn.js'
import { currentConversation, startConversation } from '../handoffs/opening.js'
import { liveHandoffs, talksToUser } from '../handoffs/queries.js'
import type { Handoff, MainAgent } from '../handoffs/state.js'
import { pendingMessages } from '../handoffs/user-messages.js'
import { hasSameSettings, modelChosen, type ModelFact } from '../models/choice.js'
import { checked, noObstacle, passed, prepend, refuse } from '../stream/refusal.js'
import type { Decision, Refusal } from '../stream/refusal.js'
import type { TaskFact } from '../tasks/facts.js'
import { isAttached, statusAllows } from '../tasks/state.js'
import { finishedRun } from '../workflows/after-run.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { hasWorkUnderWay, liveRun, type WorkflowsState } from '../workflows/state.js'
import { answerByMessage } from './answers.js'
import type { ChatFact } from './facts.js'
import { fitsQueue } from './queue.js'
import { hasRecipient } from './recipient.js'
import { handoffToSteer } from './steering.js'

export type SendingFact = ChatFact | TaskFact | HandoffFact | WorkflowFact | ModelFact | BudgetFact
type ChatDecision = Decision<SendingFact>

/** Whether the task waits for something that a message does not provide. */
const needsMoreThanMessage = (task: WorkflowsState): boolean =>
  task.status.type === 'awaiting_input' ||
  (task.status.type === 'waiting' &&
    (['permission', 'budget', 'no_worker', 'attached', 'dependency'].includes(task.status.reason) ||
      (task.status.reason === 'interrupted' && liveRun(task) !== null)))

export interface NewMessage {
  readonly text: string
  /** The agent that `recipientName` names, with the user's choice applied, or why it was not found. */
  readonly recipient: E.Either<Refusal, Agent>
  /** Whether the request names that agent. */
  readonly isNamed?: boolean
  readonly choice?: ModelChoice | null
  readonly budget?: Partial<Budget> | null
  /** The open question that it answers. */
  readonly questionId?: string | null
  /** Without this, a message that comes while one question is open answers it. */
  readonly when?: 'after_turn' | 'now'
  readonly handoffIndex?: number | null
  readonly typed?: boolean
  /** Whether Baton wrote it. */
  readonly automatic?: boolean
}

/** A choice that comes while the agent is at work applies from its next handoff. */
const chooseForLater = (task: WorkflowsState, { choice, recipient }: NewMessage): ChatDecision => {
  const chosen = modelChosen(task, choice)
  const role = task.mainAgent?.role
  if (chosen.length === 0 || !role) return E.right(chosen)
  return E.map((agent: Agent) => [...chosen, { type: 'AgentChosen', role, agent } as const])(
    recipient,
  )
}

/** A paused turn goes on if only a crash, or a budget that it raises, held it back. With another model, a new handoff takes the message. */
const wakeUp = (
  task: WorkflowsState,
  handoff: Handoff,
  message: NewMessage,
): readonly HandoffFact[] => {
  const { stage, role, agent } = handoff
  const { choice, recipient } = message
  if (stage.type !== 'paused') return []
  if (
    choice &&
    talksToUser(role) &&
    E.isRight(recipient) &&
    !hasSameSettings(recipient.right, agent)
  )
    return [handoffClosed(handoff, 'cancelled')]
  if (stage.reason === 'budget' && message.budget && !limitOnTurns(task))
    return [turnRetried(task, handoff, 'budget')]
  return stage.reason === 'interrupted' ? [turnRetried(task, handoff, 'restart')] : []
}

const followedBy = (first: ChatDecision, second: ChatDecision): ChatDecision =>
  E.isLeft(first) ? first : prepend(first.right, second)

const leadChosen = (agent: Agent): readonly HandoffFact[] => [
  { type: 'AgentChosen', role: 'lead', agent },
]

/** The facts that get a message to an agent. `task` already has the message in its queue. */
const routeMessage = (
  task: WorkflowsState,
  sent: readonly (ChatFact | TaskFact)[],
  message: NewMessage,
): ChatDecision => {
  const { recipient, isNamed, choice } = message
  const resumesRun = task.workflow?.stage === 'stopped' && E.isRight(statusAllows(task, 'resume'))
  const goesToWorkflow = resumesRun || liveRun(task) !== null
  const live = liveHandoffs(task)
  if (live.length > 0 && !goesToWorkflow) {
    const woken = live.flatMap((it) => wakeUp(task, it, message))
    return followedBy(chooseForLater(task, message), E.right([...sent, ...woken]))
  }
  const chosen = modelChosen(task, choice)
  // A step gets the message. An agent that it names is chosen in case no step is left to take it.
  if (goesToWorkflow) {
    const named = isNamed ? E.map(leadChosen)(recipient) : E.right([])
    const resumed = resumesRun ? [{ type: 'WorkflowResumed' } as const] : []
    return followedBy(prepend([...chosen, ...sent], named), E.right(resumed))
  }
  if (finishedRun(task))
    return checked([isNamed ? passed : hasRecipient(task)], () =>
      prepend([...chosen, ...sent], E.map(leadChosen)(recipient)),
    )
  if (E.isLeft(recipient)) return recipient
  const agent = recipient.right
  const conversation = currentConversation(task)
  // While the conversation is in a terminal, the message waits for the lead to come back.
  const role = conversation && !isAttached(task) ? conversation.role : 'lead'
  const main: MainAgent = { role, agent }
  const describesTask = sent.some(({ type }) => type === 'TaskDescribed')
  return isAttached(task) || (conversation && !describesTask)
    ? E.right([...chosen, ...sent, { type: 'AgentChosen', ...main }])
    : prepend([...chosen, ...sent], startConversation(task, main, null))
}

/** After a rewind to a chat's beginning, the next message is its first again. */
const isNewChat = (task: WorkflowsState): boolean =>
  task.isChat &&
  ((task.handoffCount === 0 && task.workflow === null) ||
    (task.isBriefRewound &&
      task.rewoundTo?.conversation === null &&
      task.queuedMessages.length === 0 &&
      !hasWorkUnderWay(task)))

const send = (
  before: WorkflowsState,
  message: NewMessage,
  steered: Handoff | null,
): ChatDecision => {
  const { text, typed = false, automatic = false } = message
  const isFirstOfChat = isNewChat(before)
  const queued = { seq: before.seq + 1, text, typed, steers: steered?.index ?? null }
  const queuedMessages = [...before.queuedMessages, queued]
  const task = { ...before, queuedMessages, description: isFirstOfChat ? text : before.description }
  const blocked = needsMoreThanMessage(task)
  const sent = [
    ...(isFirstOfChat ? [{ type: 'TaskDescribed', description: text } as const] : []),
    { type: 'MessageSent', text, blocked, typed, steers: queued.steers, automatic } as const,
  ]
  const checks = [fitsQueue(task, text, pendingMessages(before)), noObstacle(limitOnSize(task))]
  return checked(checks, () =>
    steered && !liveRun(task)
      ? followedBy(chooseForLater(task, message), E.right(sent))
      : routeMessage(task, sent, message),
  )
}

const sendOrAnswer = (task: WorkflowsState, message: NewMessage): ChatDecision => {
  const { text, when, handoffIndex = null, questionId = null } = message
  if (questionId !== null && when)
    return refuse(
      'malformed',
      'Give questionId to answer a question, or when to send a message, not both.',
    )
  if (questionId !== null || (task.status.type === 'awaiting_input' && !when))
    return followedBy(chooseForLater(task, message), answerByMessage(task, questionId, text))
  if (when !== 'now' && handoffIndex !== null)
    return refuse('malformed', 'handoffIndex picks the turn to join, so it needs "when": "now".')
  const steered = when === 'now' ? handoffToSteer(task, handoffIndex) : E.right(null)
  return E.flatMap(steered, (handoff) => send(task, message, handoff))
}

/** Baton's own word to the task's conversation. It takes the way that a message of the user's would. */
export const tellAgent = (
  task: WorkflowsState,
  text: string,
  recipient: NewMessage['recipient'],
): ChatDecision => send(task, { text, recipient, automatic: true }, null)

export const sendingRules = {
  SendMessage: (before: WorkflowsState, message: NewMessage): ChatDecision => {
    const [task, budgetSet] = changeBudget(before, message.budget ?? null)
    return prepend(budgetSet, sendOrAnswer(task, message))
  },
}
