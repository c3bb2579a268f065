// The user's answers and messages.
import {
  isEventStream,
  plural,
  type Fact,
  type Handoff,
  type TaskState,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { recordFull } from './budget.js'
import { refuse, type CommandOf, type Decision } from './command.js'
import { fitsProgram, fitsPrompt, given, unless } from './guards.js'
import { liveHandoffs, queued, retried } from './handoffs.js'
import { answersText } from './prompts.js'
import { after, begin, conversationOf } from './starting.js'

const asker = (state: TaskState): Handoff | undefined =>
  liveHandoffs(state).find(({ step }) => step.type === 'asking')

const submitAnswers = (
  state: TaskState,
  handoff: Handoff,
  answers: readonly string[],
): Decision => {
  if (handoff.step.type !== 'asking') return refuse('conflict', 'No question is open.')
  const { questionId, questions } = handoff.step
  const text = answersText({ questions, answers })
  return given([fitsPrompt('The answer', text)], () =>
    E.right([
      { type: 'AnswersSubmitted', handoffIndex: handoff.index, questionId, answers },
      queued(state, handoff, 'answers', text),
    ]),
  )
}

export const answer = (
  state: TaskState,
  { answers, questionId }: CommandOf<'Answer'>,
): Decision => {
  const handoff = asker(state)
  if (handoff?.step.type !== 'asking') return refuse('conflict', 'No question is open.')
  const { step } = handoff
  if (questionId !== null && questionId !== step.questionId)
    return refuse(
      'conflict',
      `questionId "${questionId}" is stale. The open one is "${step.questionId}".`,
    )
  return answers.length === step.questions.length
    ? submitAnswers(state, handoff, answers)
    : refuse(
        'unusable',
        `answers must hold ${plural(step.questions.length, 'item')}, one for each question, not ${answers.length}.`,
      )
}

/** A message cannot settle these waits. */
const isBlocked = ({ status }: TaskState): boolean =>
  status.type === 'waiting' && (status.reason === 'permission' || status.reason === 'budget')

export const sendMessage = (
  earlier: TaskState,
  { text, recipient }: CommandOf<'SendMessage'>,
): Decision => {
  const asking = asker(earlier)
  if (asking) return submitAnswers(earlier, asking, [text])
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
    if (live.length > 0)
      return E.right([...sent, ...stuck.map((it) => retried(state, it, 'restart'))])
    if (E.isLeft(recipient)) return recipient
    return conversation
      ? E.right([...sent, { type: 'AgentChosen', role: conversation.role, agent: recipient.right }])
      : after(sent, begin(state, 'lead', recipient.right, null))
  })
}
