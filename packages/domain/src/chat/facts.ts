import { byteLength, Count, list, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineHandoffFact } from '../handoffs/facts.js'
import { updateTurn, withToldMessage } from '../handoffs/handoff.js'
import { paragraphs } from '../handoffs/prompts.js'
import { findOpenHandoff, openQuestion, questionInTurn } from '../handoffs/queries.js'
import { replaceHandoff } from '../handoffs/reducers.js'
import type { Handoff, HandoffsState, QueuedMessage } from '../handoffs/state.js'
import { mayBeCommand, steerFor } from '../handoffs/user-messages.js'
import { defineFact, flag, type FactsOf, type OfType } from '../stream/facts.js'
import { push } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import type { Reducers } from '../stream/tables.js'
import { withoutNamedAgent, type WorkflowsState } from '../workflows/state.js'

export const chatFacts = {
  MessageSent: defineFact(
    {
      text: t.string,
      /** The task needs something else from the user before it can go on. */
      blocked: flag,
      /** A person typed it, so a command in it may run. */
      typed: flag,
      /** The handoff whose running turn it is to join. */
      steers: nullable(Count),
      /** Baton wrote it for the user. */
      automatic: flag,
    },
    {
      history: ({ text, blocked, steers, automatic }) => [
        'message_sent',
        { text, blocked, steers, automatic },
      ],
    },
  ),

  MessageEdited: defineFact(
    { messageSeq: Count, text: t.string },
    { history: ({ text }) => ['message_edited', { text }] },
  ),

  /** Without `messageSeq`, it takes back every message that waits. */
  MessagesWithdrawn: defineFact(
    { messageSeq: nullable(Count) },
    { history: () => ['messages_withdrawn', {}] },
  ),

  /** `told` is set where the turn that asked is still running. It has the answers as a recap quotes them. */
  AnswersSubmitted: defineHandoffFact(
    { questionId: t.string, answers: list(t.string), told: nullable(t.string) },
    {
      history: ({ handoffIndex, questionId, answers }) => [
        'answers_submitted',
        { handoffIndex, questionId, text: answers.join(' · ') },
      ],
    },
  ),
}

export type ChatFact = FactsOf<typeof chatFacts>

const withSteer = (task: HandoffsState, handoff: Handoff, message: QueuedMessage): Handoff => {
  const { stage, steers } = handoff
  const offered = stage.type === 'running' &&
    !mayBeCommand(message) && {
      ...stage,
      inbox: push(stage.inbox, steerFor(task, handoff, message)),
    }
  return { ...handoff, steers: [...steers, message], stage: offered || stage }
}

const withAnswers = (
  handoff: Handoff,
  { questionId, answers, told }: OfType<ChatFact, 'AnswersSubmitted'>,
  { seq, at }: Entry,
): Handoff =>
  updateTurn(
    {
      ...withToldMessage(handoff, { at, reason: 'answers', input: told ?? '' }),
      // No program confirms an answer, so a turn that is cut short gets it again with its request.
      request: paragraphs(handoff.request, told),
    },
    at,
    (turn) => ({
      question: null,
      inbox: push(turn.inbox, {
        type: 'answered',
        seq,
        questionId,
        // A message is one answer, and the program needs as many as it has asked for.
        answers: (turn.question?.questions ?? []).map((_, index) => answers[index] ?? ''),
      }),
    }),
  )

export const chatReducers: Reducers<WorkflowsState, ChatFact> = {
  MessageSent: (task, { text, typed, steers }, { seq }) => {
    const handoff = findOpenHandoff(task, steers)
    const message = { seq, text, typed, steers: handoff ? steers : null }
    const queues = handoff
      ? { openHandoffs: replaceHandoff(task, withSteer(task, handoff, message)) }
      : { queuedMessages: [...task.queuedMessages, message] }
    return { ...queues, ...withoutNamedAgent(task), deliversMessages: true }
  },

  MessageEdited: ({ queuedMessages }, { messageSeq, text }) => ({
    queuedMessages: queuedMessages.map((it) => (it.seq === messageSeq ? { ...it, text } : it)),
  }),

  MessagesWithdrawn: ({ queuedMessages }, { messageSeq }) => ({
    queuedMessages: queuedMessages.filter(({ seq }) => seq !== (messageSeq ?? seq)),
  }),

  AnswersSubmitted: (task, fact, entry) => {
    const handoff = findOpenHandoff(task, fact.handoffIndex)
    const questions = (handoff && openQuestion(handoff)?.questions) ?? []
    const answers = push(task.answers, { questions, answers: fact.answers })
    return handoff && questionInTurn(handoff)
      ? {
          answers,
          recordedBytes: task.recordedBytes + byteLength(fact.told ?? ''),
          openHandoffs: replaceHandoff(task, withAnswers(handoff, fact, entry)),
        }
      : { answers }
  },
}
