import { list } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineHandoffFact } from '../handoffs/facts.js'
import { findOpenHandoff } from '../handoffs/queries.js'
import type { HandoffsState } from '../handoffs/state.js'
import { defineFact, flag, type FactsOf } from '../stream/facts.js'
import { push } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'

export const chatFacts = {
  /** `blocked` says that the task needs something else from the user before it can go on. */
  MessageSent: defineFact(
    { text: t.string, blocked: flag },
    { history: ({ text, blocked }) => ['message_sent', { text, blocked }] },
  ),

  MessagesWithdrawn: defineFact({}, { history: () => ['messages_withdrawn', {}] }),

  AnswersSubmitted: defineHandoffFact(
    { questionId: t.string, answers: list(t.string) },
    {
      internal: true,
      history: ({ handoffIndex, questionId, answers }) => [
        'answers_submitted',
        { handoffIndex, questionId, text: answers.join(' · ') },
      ],
    },
  ),
}

export type ChatFact = FactsOf<typeof chatFacts>

export const chatReducers: Reducers<HandoffsState, ChatFact> = {
  MessageSent: ({ queuedMessages }, { text }) => ({
    queuedMessages: [...queuedMessages, text],
    deliversMessages: true,
  }),

  MessagesWithdrawn: () => ({ queuedMessages: [] }),

  AnswersSubmitted: (task, { handoffIndex, answers }) => {
    const stage = findOpenHandoff(task, handoffIndex)?.stage
    const questions = stage?.type === 'asking' ? stage.questions : []
    return { answers: push(task.answers, { questions, answers }) }
  },
}
