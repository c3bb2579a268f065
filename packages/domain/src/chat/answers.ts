// The user's answers to the questions of an agent or a workflow.
import type { Status } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { turnQueued } from '../handoffs/next-turn.js'
import { answersText } from '../handoffs/prompts.js'
import { liveHandoffs, openQuestion, questionInTurn } from '../handoffs/queries.js'
import type { OfType } from '../stream/facts.js'
import { checked, refuse, unlessRefused, type Decision } from '../stream/refusal.js'
import { fitsInPrompt, statusAllows } from '../tasks/state.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { liveRun, type WorkflowsState } from '../workflows/state.js'
import type { ChatFact } from './facts.js'

type Answered = Decision<ChatFact | HandoffFact | WorkflowFact>
type Asking = OfType<Status, 'awaiting_input'>
type Answers = readonly string[]

/** Answers the question that the status shows, whether an agent or a workflow asked it. */
export const submitAnswers = (task: WorkflowsState, open: Asking, answers: Answers): Answered => {
  const { questionId, questions } = open
  const text = answersText({ questions, answers })
  const handoff = liveHandoffs(task).find((it) => openQuestion(it)?.questionId === questionId)
  const asked = liveRun(task)?.questions.find((it) => it.questionId === questionId)
  return checked([fitsInPrompt('The answer', text)], (): Answered => {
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

export const answerRules = {
  Answer: (
    task: WorkflowsState,
    { answers, questionId }: { answers: Answers; questionId?: string | null },
  ): Answered => {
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
}
