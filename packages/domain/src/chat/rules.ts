// The user's messages and answers.
import type { Agent, Status } from '@baton/shared'
import { plural, type ModelChoice } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { limitOnHandoffs, limitOnSize, waitForBudget } from '../budgets/budgets.js'
import { fitsProgram } from '../handoffs/checks.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { handoffClosed, turnQueued, turnRetried } from '../handoffs/next-turn.js'
import {
  continueConversation,
  currentConversation,
  startConversation,
} from '../handoffs/opening.js'
import { answersText } from '../handoffs/prompts.js'
import {
  isEventStream,
  liveHandoffs,
  openQuestion,
  questionInTurn,
  talksToUser,
} from '../handoffs/queries.js'
import type { Handoff, QueuedMessage } from '../handoffs/state.js'
import { pendingMessages, textsOf } from '../handoffs/user-messages.js'
import { hasSameSettings, modelChosen, type ModelFact } from '../models/choice.js'
import type { OfType } from '../stream/facts.js'
import { checked, noObstacle, passed, prepend, refuse, unlessRefused } from '../stream/refusal.js'
import type { Check, Decision, Refusal } from '../stream/refusal.js'
import type { TaskFact } from '../tasks/facts.js'
import { fitsInPrompt, statusAllows } from '../tasks/state.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { liveRun, type WorkflowsState } from '../workflows/state.js'
import type { ChatFact } from './facts.js'
import { handoffToSteer } from './steering.js'

type ChatDecision = Decision<ChatFact | TaskFact | HandoffFact | WorkflowFact | ModelFact>
type Asking = OfType<Status, 'awaiting_input'>
type Answers = readonly string[]

/** Answers the question that the status shows, whether an agent or a workflow asked it. */
const submitAnswers = (task: WorkflowsState, open: Asking, answers: Answers): ChatDecision => {
  const { questionId, questions } = open
  const text = answersText({ questions, answers })
  const handoff = liveHandoffs(task).find((it) => openQuestion(it)?.questionId === questionId)
  const asked = liveRun(task)?.questions.find((it) => it.questionId === questionId)
  return checked([fitsInPrompt('The answer', text)], (): ChatDecision => {
    if (handoff) {
      const fact = {
        type: 'AnswersSubmitted',
        handoffIndex: handoff.index,
        questionId,
        answers,
      } as const
      return questionInTurn(handoff)
        ? E.right([{ ...fact, told: text }])
        : E.right([{ ...fact, told: null }, turnQueued(task, handoff, 'answers', text)])
    }
    if (!asked) return refuse('conflict', 'No question is open.')
    const record = { type: 'Answered', step: asked.step, key: asked.key, answers } as const
    return E.right([{ type: 'Journaled', record, phaseIndex: null }])
  })
}

/** Whether the task waits for something that a message does not provide. */
const needsMoreThanMessage = (task: WorkflowsState): boolean =>
  task.status.type === 'awaiting_input' ||
  (task.status.type === 'waiting' &&
    (['permission', 'budget', 'no_worker', 'attached'].includes(task.status.reason) ||
      (task.status.reason === 'interrupted' && liveRun(task) !== null)))

export interface NewMessage {
  readonly text: string
  /** The agent that `recipientName` names, with the user's choice applied, or why it was not found. */
  readonly recipient: E.Either<Refusal, Agent>
  readonly choice?: ModelChoice | null
  /** Without this, a message that comes while a question is open answers it. */
  readonly when?: 'after_turn' | 'now'
  readonly handoffIndex?: number | null
  readonly typed?: boolean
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

/** A paused turn goes on if only a crash held it back. With another model, a new handoff takes the message. */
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
  return stage.reason === 'interrupted' ? [turnRetried(task, handoff, 'restart')] : []
}

const followedBy = (first: ChatDecision, second: ChatDecision): ChatDecision =>
  E.isLeft(first) ? first : prepend(first.right, second)

/** The facts that get a message to an agent. `task` already has the message in its queue. */
const routeMessage = (
  task: WorkflowsState,
  sent: readonly (ChatFact | TaskFact)[],
  message: NewMessage,
): ChatDecision => {
  const { recipient, choice } = message
  const resumesRun = task.workflow?.stage === 'stopped' && E.isRight(statusAllows(task, 'resume'))
  const goesToWorkflow = resumesRun || liveRun(task) !== null
  const live = liveHandoffs(task)
  if (live.length > 0 && !goesToWorkflow) {
    const woken = live.flatMap((it) => wakeUp(task, it, message))
    return followedBy(chooseForLater(task, message), E.right([...sent, ...woken]))
  }
  if (E.isLeft(recipient)) return recipient
  const agent = recipient.right
  const chosen = modelChosen(task, choice)
  // The next step gets the message. The agent is chosen in case no step is left to take it.
  if (goesToWorkflow)
    return E.right([
      ...chosen,
      { type: 'AgentChosen', role: 'lead', agent },
      ...sent,
      ...(resumesRun ? [{ type: 'WorkflowResumed' } as const] : []),
    ])
  const conversation = currentConversation(task)
  return conversation
    ? E.right([...chosen, ...sent, { type: 'AgentChosen', role: conversation.role, agent }])
    : prepend([...chosen, ...sent], startConversation(task, { role: 'lead', agent }, null))
}

const fitsQueue = (task: WorkflowsState, text: string, others: readonly QueuedMessage[]): Check => {
  const agent = currentConversation(task)?.agent
  return agent && isEventStream(agent)
    ? fitsProgram('text', text, agent)
    : fitsInPrompt('text, with the messages queued before it,', textsOf(others).join('') + text)
}

const send = (
  before: WorkflowsState,
  message: NewMessage,
  steered: Handoff | null,
): ChatDecision => {
  const { text, typed = false } = message
  // After a rewind to a chat's beginning, the next message is its first.
  const isRestarted = before.rewoundTo?.conversation === null && before.queuedMessages.length === 0
  const isFirstOfChat = before.isChat && (before.handoffCount === 0 || isRestarted)
  const queued = { seq: before.seq + 1, text, typed, steers: steered?.index ?? null }
  const queuedMessages = [...before.queuedMessages, queued]
  const task = { ...before, queuedMessages, description: isFirstOfChat ? text : before.description }
  const blocked = needsMoreThanMessage(task)
  const sent = [
    ...(isFirstOfChat ? [{ type: 'TaskDescribed', description: text } as const] : []),
    { type: 'MessageSent', text, blocked, typed, steers: queued.steers } as const,
  ]
  return checked(
    [fitsQueue(task, text, pendingMessages(before)), noObstacle(limitOnSize(task))],
    () =>
      steered
        ? followedBy(chooseForLater(task, message), E.right(sent))
        : routeMessage(task, sent, message),
  )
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

export const chatRules = {
  Answer: (
    task: WorkflowsState,
    { answers, questionId }: { answers: Answers; questionId?: string | null },
  ): ChatDecision => {
    const { status } = task
    if (status.type !== 'awaiting_input') return unlessRefused([statusAllows(task, 'answer')])
    const { questionId: open, questions } = status
    if ((questionId ?? open) !== open)
      return refuse('conflict', `questionId "${questionId}" is stale. The open one is "${open}".`)
    const expected = `${plural(questions.length, 'item')}, one for each question`
    return answers.length === questions.length
      ? submitAnswers(task, status, answers)
      : refuse('unusable', `answers must hold ${expected}, not ${answers.length}.`)
  },

  SendMessage: (task: WorkflowsState, message: NewMessage): ChatDecision => {
    const { text, when, handoffIndex = null } = message
    if (task.status.type === 'awaiting_input' && !when)
      return followedBy(chooseForLater(task, message), submitAnswers(task, task.status, [text]))
    if (when !== 'now' && handoffIndex !== null)
      return refuse('malformed', 'handoffIndex picks the turn to join, so it needs "when": "now".')
    const steered = when === 'now' ? handoffToSteer(task, handoffIndex) : E.right(null)
    return E.flatMap(steered, (handoff) => send(task, message, handoff))
  },

  EditMessage: (task: WorkflowsState, edit: { messageSeq: number; text: string }): ChatDecision => {
    const { messageSeq, text } = edit
    const others = pendingMessages(task).filter(({ seq }) => seq !== messageSeq)
    const checks = [isWaiting(task, messageSeq), fitsQueue(task, text, others)]
    return unlessRefused(checks, { type: 'MessageEdited', messageSeq, text })
  },

  WithdrawMessages: (
    task: WorkflowsState,
    { messageSeq }: { messageSeq?: number },
  ): ChatDecision => {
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

export const advanceChat = (task: WorkflowsState): readonly HandoffFact[] =>
  task.mainAgent && messagesNeedHandoff(task) && !limitOnHandoffs(task)
    ? [continueConversation(task, task.mainAgent, null)]
    : []

export const chatWait = (task: WorkflowsState): Status | null =>
  messagesNeedHandoff(task) ? waitForBudget(limitOnHandoffs(task)) : null
