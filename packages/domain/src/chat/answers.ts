// The user's answers to the questions of an agent or a workflow.
import { clip, plural, type OpenQuestion } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { turnQueued } from '../handoffs/next-turn.js'
import { answersText } from '../handoffs/prompts.js'
import { liveHandoffs, openQuestion, questionInTurn } from '../handoffs/queries.js'
import { checked, refuse, type Decision, type Refusal } from '../stream/refusal.js'
import { fitsInPrompt, statusAllows } from '../tasks/state.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { liveRun, type WorkflowsState } from '../workflows/state.js'
import type { ChatFact } from './facts.js'
import { openQuestions } from './questions.js'

type Answered = Decision<ChatFact | HandoffFact | WorkflowFact>
type Answers = readonly string[]

/** Answers an open question, whether an agent or a workflow asked it. */
const submitAnswers = (task: WorkflowsState, open: OpenQuestion, answers: Answers): Answered => {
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
    const each = questions.map((_, at) => answers[at] ?? '')
    const record = { type: 'Answered', step: asked.step, key: asked.key, answers: each } as const
    return E.right([{ type: 'Journaled', record, phaseIndex: null }])
  })
}

const idsOf = (open: readonly OpenQuestion[]): string =>
  open.map(({ questionId }) => `"${questionId}"`).join(', ')

/** The question with that id, or for null the oldest. */
const findQuestion = (task: WorkflowsState, id: string | null): E.Either<Refusal, OpenQuestion> => {
  const open = openQuestions(task)
  const found = open.find(({ questionId }) => questionId === (id ?? questionId))
  if (found) return E.right(found)
  if (id === null)
    return checked([statusAllows(task, 'answer')], () => refuse('conflict', 'No question is open.'))
  const others = open.length > 0 ? ` Still open: ${idsOf(open)}.` : ''
  return refuse('conflict', `The question "${clip(id, 100)}" is not open.${others}`)
}

/** Where the question has several parts, the text goes with the first, and the others get none. */
export const answerByMessage = (
  task: WorkflowsState,
  questionId: string | null,
  text: string,
): Answered => {
  const open = openQuestions(task)
  const several = `${open.length} questions are open. Say which one this answers, with questionId: ${idsOf(open)}.`
  return questionId === null && open.length > 1
    ? refuse('conflict', several)
    : E.flatMap(findQuestion(task, questionId), (asked) => submitAnswers(task, asked, [text]))
}

export const answerRules = {
  /** Without `questionId`, it answers the question that the status shows. */
  Answer: (
    task: WorkflowsState,
    { answers, questionId = null }: { answers: Answers; questionId?: string | null },
  ): Answered =>
    E.flatMap(findQuestion(task, questionId), (asked) => {
      const expected = `${plural(asked.questions.length, 'item')}, one for each question`
      return answers.length === asked.questions.length
        ? submitAnswers(task, asked, answers)
        : refuse('unusable', `answers must hold ${expected}, not ${answers.length}.`)
    }),
}
