import type { Task } from '@baton/shared'
import { call, failAction, startAction } from '../../core/index.js'
import type { Handlers, HasAction } from '../../core/index.js'

/** Drafts are kept by `answerKey`, so that new questions never show the answers to old ones. */
export interface Model extends HasAction {
  readonly answers: Readonly<Record<string, string>>
  /** The labels of the options that are ticked. */
  readonly ticked: Readonly<Record<string, readonly string[]>>
}

export const init = { answers: {}, ticked: {} }

export const answerKey = (questionId: string, at: number): string => `${questionId}.${at}`

/** Where only one option may be chosen, it is the answer in place of the user's own text. */
const answerOf = (model: Model, key: string, multiple = false): string => {
  const [text, labels] = [model.answers[key] ?? '', model.ticked[key] ?? []]
  return multiple ? [...labels, text.trim()].filter(Boolean).join(', ') : (labels[0] ?? text)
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
  SubmittedAnswers: (model, _, { id, status, questionOptions: offered }) => {
    if (status.type !== 'awaiting_input' || model.action?.type === 'pending') return [model, []]
    const { questionId, questions } = status
    const answers = questions.map((_, at) =>
      answerOf(model, answerKey(questionId, at), offered[at]?.multiple),
    )
    // The browser itself asks for the text of a question that has no options.
    if (answers.some((text, at) => offered[at]?.options.length && text.trim() === ''))
      return failAction(model, 'answer', 'Choose an option or write an answer, for each question.')
    return startAction(model, call('answer', { params: { id }, body: { answers, questionId } }))
  },
} satisfies Handlers<Model, Task>
