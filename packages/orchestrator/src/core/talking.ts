// The user's answers and messages.
import {
  allows,
  isEventStream,
  liveRun,
  plural,
  type Fact,
  type TaskState,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { recordFull } from './budget.js'
import { refuse, type CommandOf, type Decision } from './command.js'
import { fitsProgram, fitsPrompt, given, unless } from './guards.js'
import { liveHandoffs, queued, retried } from './handoffs.js'
import { answersText } from './prompts.js'
import { after, begin, conversationOf } from './starting.js'
import type { Status } from '@baton/shared'

type Asking = Extract<Status, { type: 'awaiting_input' }>

/** Answers the question that the status shows, whether an agent's or a workflow's. */
const submitAnswers = (
  state: TaskState,
  { questionId, questions }: Asking,
  answers: readonly string[],
): Decision => {
  const text = answersText({ questions, answers })
  const handoff = liveHandoffs(state).find(
    ({ step }) => step.type === 'asking' && step.questionId === questionId,
  )
  const asked = liveRun(state)?.questions.find((it) => it.questionId === questionId)
  return given([fitsPrompt('The answer', text)], () => {
    if (handoff)
      return E.right([
        { type: 'AnswersSubmitted', handoffIndex: handoff.index, questionId, answers },
        queued(state, handoff, 'answers', text),
      ])
    return asked
      ? E.right([
          {
            type: 'Journaled',
            record: { type: 'Answered', step: asked.step, key: asked.key, answers },
            phaseIndex: null,
          },
        ])
      : refuse('conflict', 'No question is open.')
  })
}

export const answer = (
  state: TaskState,
  { answers, questionId }: CommandOf<'Answer'>,
): Decision => {
  const { status } = state
  if (status.type !== 'awaiting_input') return refuse('conflict', 'No question is open.')
  if (questionId !== null && questionId !== status.questionId)
    return refuse(
      'conflict',
      `questionId "${questionId}" is stale. The open one is "${status.questionId}".`,
    )
  return answers.length === status.questions.length
    ? submitAnswers(state, status, answers)
    : refuse(
        'unusable',
        `answers must hold ${plural(status.questions.length, 'item')}, one for each question, not ${answers.length}.`,
      )
}

/** A message cannot settle these waits. */
const isBlocked = ({ status, workflow }: TaskState): boolean =>
  status.type === 'waiting' &&
  (['permission', 'budget', 'no_worker'].includes(status.reason) ||
    (status.reason === 'interrupted' && workflow?.stage === 'live'))

export const sendMessage = (
  earlier: TaskState,
  { text, recipient }: CommandOf<'SendMessage'>,
): Decision => {
  if (earlier.status.type === 'awaiting_input')
    return submitAnswers(earlier, earlier.status, [text])
  const describes = earlier.isChat && earlier.handoffCount === 0
  const queuedMessages = [...earlier.queuedMessages, text]
  const state = { ...earlier, queuedMessages, description: describes ? text : earlier.description }
  const sent: readonly Fact[] = [
    ...(describes ? [{ type: 'TaskDescribed', description: text } as const] : []),
    { type: 'MessageSent', text, blocked: isBlocked(state) },
  ]
  const live = liveHandoffs(state)
  const stuck = live.filter(({ step }) => step.type === 'paused' && step.reason === 'interrupted')
  const conversation = conversationOf(state)
  const fits =
    conversation && isEventStream(conversation.agent)
      ? fitsProgram('text', text, conversation.agent)
      : fitsPrompt('text, with the messages queued before it,', queuedMessages.join(''))
  return given([fits, unless(recordFull(state))], () => {
    const resumes = state.workflow?.stage === 'stopped' && allows(state, 'resume')
    const resumed = resumes ? [{ type: 'WorkflowResumed' } as const] : []
    if (liveRun(state) || resumes)
      return E.isLeft(recipient)
        ? recipient
        : E.right([
            { type: 'AgentChosen', role: 'lead', agent: recipient.right },
            ...sent,
            ...resumed,
          ])
    if (live.length > 0)
      return E.right([...sent, ...stuck.map((it) => retried(state, it, 'restart'))])
    if (E.isLeft(recipient)) return recipient
    return conversation
      ? E.right([...sent, { type: 'AgentChosen', role: conversation.role, agent: recipient.right }])
      : after(sent, begin(state, 'lead', recipient.right, null))
  })
}
