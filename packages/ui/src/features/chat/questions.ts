// Answers the open questions. Each has drafts of its own, and an answer names its question.
import type { Task } from '@baton/shared'
import { list, type OpenQuestion } from '@baton/shared/internal'
import { filterWithIndex } from 'fp-ts/lib/ReadonlyRecord.js'
import * as t from 'io-ts'
import { call, failAction, startAction } from '../../core/index.js'
import type { Handlers, HasAction, Update } from '../../core/index.js'

/** Drafts are kept by `answerKey`, so that new questions never show the answers to old ones. */
export interface Model extends HasAction {
  readonly answers: Readonly<Record<string, string>>
  /** The labels of the options that are ticked. */
  readonly ticked: Readonly<Record<string, readonly string[]>>
  /** The question that was last answered here. The action is about that one. */
  readonly answeredId: string | null
}

export const init = { answers: {}, ticked: {}, answeredId: null }

export const keptFields = {
  answers: t.record(t.string, t.string),
  ticked: t.record(t.string, list(t.string)),
}

export const answerKey = (questionId: string, at: number): string => `${questionId}.${at}`

/** Where only one option may be chosen, it is the answer in place of the user's own text. */
const answerOf = (model: Model, key: string, multiple = false): string => {
  const [text, labels] = [model.answers[key] ?? '', model.ticked[key] ?? []]
  return multiple ? [...labels, text.trim()].filter(Boolean).join(', ') : (labels[0] ?? text)
}

const submit = (
  before: Model,
  { id, openQuestions }: Task,
  questionId: string,
  answersTo: (asked: OpenQuestion) => readonly string[],
): Update<Model> => {
  const asked = openQuestions.find((it) => it.questionId === questionId)
  if (!asked || before.action?.type === 'pending') return [before, []]
  const [model, answers] = [{ ...before, answeredId: questionId }, answersTo(asked)]
  // The browser itself asks for the text of a question that has no options.
  if (answers.some((text, at) => asked.options[at]?.options.length && text.trim() === ''))
    return failAction(model, 'answer', 'Choose an option or write an answer, for each question.')
  return startAction(model, call('answer', { params: { id }, body: { answers, questionId } }))
}

export const handlers = {
  TypedAnswer: ({ answers, ticked }, msg: { key: string; text: string; unticks?: boolean }) => [
    {
      answers: { ...answers, [msg.key]: msg.text },
      ticked: msg.unticks ? { ...ticked, [msg.key]: [] } : ticked,
    },
    [],
  ],
  TickedOptions: ({ ticked }, { key, labels }: { key: string; labels: readonly string[] }) => [
    { ticked: { ...ticked, [key]: labels } },
    [],
  ],
  SubmittedAnswers: (model, { questionId }: { questionId: string }, task) =>
    submit(model, task, questionId, ({ questions, options }) =>
      questions.map((_, at) => answerOf(model, answerKey(questionId, at), options[at]?.multiple)),
    ),
  ChoseAnswer: (model, { questionId, label }: { questionId: string; label: string }, task) =>
    model.answers[answerKey(questionId, 0)]?.trim()
      ? failAction(
          { ...model, answeredId: questionId },
          'answer',
          'A choice would not send what you have written. Send that, or clear it first.',
        )
      : submit(model, task, questionId, () => [label]),
} satisfies Handlers<Model, Task>

/** Forgets the drafts of the question that has been answered, and keeps the others'. */
export const afterAnswer = ({ answers, ticked, answeredId }: Model): Partial<Model> => {
  const others = filterWithIndex((key: string) => !key.startsWith(`${answeredId}.`))
  return { answers: others(answers), ticked: others(ticked), answeredId: null }
}
