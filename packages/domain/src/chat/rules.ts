// The user's messages and answers.
import type { Agent, Status } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { limitOnHandoffs, limitOnSize, waitForBudget } from '../budgets/budgets.js'
import { fitsProgram } from '../handoffs/checks.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { turnQueued, turnRetried } from '../handoffs/next-turn.js'
import {
  continueConversation,
  currentConversation,
  startConversation,
} from '../handoffs/opening.js'
import { answersText } from '../handoffs/prompts.js'
import { isEventStream, liveHandoffs } from '../handoffs/queries.js'
import type { OfType } from '../stream/facts.js'
import { checked, noObstacle, prepend, refuse, unlessRefused } from '../stream/refusal.js'
import type { Decision, Refusal } from '../stream/refusal.js'
import type { TaskFact } from '../tasks/facts.js'
import { fitsInPrompt, statusAllows } from '../tasks/state.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { liveRun, type WorkflowsState } from '../workflows/state.js'
import type { ChatFact } from './facts.js'

type ChatDecision = Decision<ChatFact | TaskFact | HandoffFact | WorkflowFact>
type Asking = OfType<Status, 'awaiting_input'>
type Answers = readonly string[]

/** Answers the question that the status shows, whether an agent or a workflow asked it. */
const submitAnswers = (task: WorkflowsState, open: Asking, answers: Answers): ChatDecision => {
  const { questionId, questions } = open
  const text = answersText({ questions, answers })
  const handoff = liveHandoffs(task).find(
    ({ stage }) => stage.type === 'asking' && stage.questionId === questionId,
  )
  const asked = liveRun(task)?.questions.find((it) => it.questionId === questionId)
  return checked([fitsInPrompt('The answer', text)], (): ChatDecision => {
    if (handoff)
      return E.right([
        { type: 'AnswersSubmitted', handoffIndex: handoff.index, questionId, answers },
        turnQueued(task, handoff, 'answers', text),
      ])
    if (!asked) return refuse('conflict', 'No question is open.')
    const record = { type: 'Answered', step: asked.step, key: asked.key, answers } as const
    return E.right([{ type: 'Journaled', record, phaseIndex: null }])
  })
}

/** Whether the task waits for something that a message does not provide. */
const needsMoreThanMessage = (task: WorkflowsState): boolean =>
  task.status.type === 'waiting' &&
  (['permission', 'budget', 'no_worker'].includes(task.status.reason) ||
    (task.status.reason === 'interrupted' && liveRun(task) !== null))

/** The facts that get a message to an agent. `task` already has the message in its queue. */
const routeMessage = (
  task: WorkflowsState,
  sent: readonly (ChatFact | TaskFact)[],
  recipient: E.Either<Refusal, Agent>,
): ChatDecision => {
  const resumesRun = task.workflow?.stage === 'stopped' && E.isRight(statusAllows(task, 'resume'))
  const goesToWorkflow = resumesRun || liveRun(task) !== null
  const live = liveHandoffs(task)
  if (live.length > 0 && !goesToWorkflow) {
    const interrupted = live.filter(
      ({ stage }) => stage.type === 'paused' && stage.reason === 'interrupted',
    )
    return E.right([...sent, ...interrupted.map((it) => turnRetried(task, it, 'restart'))])
  }
  if (E.isLeft(recipient)) return recipient
  const agent = recipient.right
  // The next step gets the message. The agent is chosen in case no step is left to take it.
  if (goesToWorkflow)
    return E.right([
      { type: 'AgentChosen', role: 'lead', agent },
      ...sent,
      ...(resumesRun ? [{ type: 'WorkflowResumed' } as const] : []),
    ])
  const conversation = currentConversation(task)
  return conversation
    ? E.right([...sent, { type: 'AgentChosen', role: conversation.role, agent }])
    : prepend(sent, startConversation(task, { role: 'lead', agent }, null))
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

  /** `recipient` is the agent that `recipientName` names, or why it was not found. */
  SendMessage: (
    before: WorkflowsState,
    { text, recipient }: { text: string; recipient: E.Either<Refusal, Agent> },
  ): ChatDecision => {
    if (before.status.type === 'awaiting_input') return submitAnswers(before, before.status, [text])
    const isFirstOfChat = before.isChat && before.handoffCount === 0
    const queuedMessages = [...before.queuedMessages, text]
    const description = isFirstOfChat ? text : before.description
    const task = { ...before, queuedMessages, description }
    const sent = [
      ...(isFirstOfChat ? [{ type: 'TaskDescribed', description: text } as const] : []),
      { type: 'MessageSent', text, blocked: needsMoreThanMessage(task) } as const,
    ]
    const agent = currentConversation(task)?.agent
    const fits =
      agent && isEventStream(agent)
        ? fitsProgram('text', text, agent)
        : fitsInPrompt('text, with the messages queued before it,', queuedMessages.join(''))
    return checked([fits, noObstacle(limitOnSize(task))], () => routeMessage(task, sent, recipient))
  },

  WithdrawMessages: (task: WorkflowsState): ChatDecision =>
    task.queuedMessages.length > 0
      ? E.right([{ type: 'MessagesWithdrawn' }])
      : refuse('conflict', 'No message is queued. An agent may just have been given it.'),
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
