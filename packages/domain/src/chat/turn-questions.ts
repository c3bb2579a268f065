// The questions that a program asks by its own means, and waits for without ending its turn.
import { byteLength, list, QuestionOptions } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { fromRunningTurn, turnIsOver } from '../handoffs/checks.js'
import { defineHandoffFact } from '../handoffs/facts.js'
import { updateTurn } from '../handoffs/handoff.js'
import { mustStop, questionInTurn } from '../handoffs/queries.js'
import { addTimeWorked, onHandoff } from '../handoffs/reducers.js'
import type { HandoffsState, TurnQuestion } from '../handoffs/state.js'
import type { FactsOf } from '../stream/facts.js'
import { refuse, type Decision } from '../stream/refusal.js'
import type { Reducers } from '../stream/tables.js'

const QUESTION_BYTES = 256 * 1024

export const turnQuestionFacts = {
  TurnAsked: defineHandoffFact(
    { questionId: t.string, questions: list(t.string), options: list(QuestionOptions) },
    {
      history: ({ handoffIndex, questionId, questions }) => [
        'questions_asked',
        { handoffIndex, questionId, text: questions.join(' · ') },
      ],
    },
  ),

  QuestionWithdrawn: defineHandoffFact(
    { questionId: t.string },
    { history: (fact) => ['questions_withdrawn', { handoffIndex: fact.handoffIndex }] },
  ),
}

export type TurnQuestionFact = FactsOf<typeof turnQuestionFacts>

export const turnQuestionReducers: Reducers<HandoffsState, TurnQuestionFact> = {
  TurnAsked: onHandoff(
    (handoff, { questionId, questions, options }, { at, seq }) =>
      updateTurn({ ...handoff, askedSeq: seq }, at, () => ({
        question: { questionId, questions, options },
      })),
    (task, _, before, { at }) => addTimeWorked(task, before, at),
  ),

  QuestionWithdrawn: onHandoff((handoff, _, { at }) =>
    updateTurn(handoff, at, () => ({ question: null })),
  ),
}

type Asked = Decision<TurnQuestionFact>

export const turnQuestionRules = {
  AskInTurn: fromRunningTurn((_, handoff, asked: TurnQuestion): Asked => {
    const { questionId, questions, options } = asked
    if (mustStop(handoff)) return turnIsOver
    if (questionInTurn(handoff)) return refuse('conflict', 'Another question is open.')
    return byteLength(JSON.stringify([questions, options])) > QUESTION_BYTES
      ? refuse('too_large', `A program may ask at most ${QUESTION_BYTES / 1024} KiB at once.`)
      : E.right([
          { type: 'TurnAsked', handoffIndex: handoff.index, questionId, questions, options },
        ])
  }),

  WithdrawQuestion: fromRunningTurn((_, handoff, { questionId }: { questionId: string }): Asked =>
    questionInTurn(handoff)?.questionId === questionId
      ? E.right([{ type: 'QuestionWithdrawn', handoffIndex: handoff.index, questionId }])
      : E.right([]),
  ),
}
