import type { Task } from '@baton/shared'
import { call, startAction, type Handlers, type HasAction, type MsgOf } from '../../core/index.js'

export interface Model extends HasAction {
  /** Drafts by `answerKey`, so that new questions never show the answers to old ones. */
  readonly answers: Readonly<Record<string, string>>
}

export const init = { answers: {} }

export const answerKey = (questionId: string, at: number): string => `${questionId}.${at}`

export const handlers = {
  TypedAnswer: ({ answers }, { key, text }: { key: string; text: string }) => [
    { answers: { ...answers, [key]: text } },
    [],
  ],
  SubmittedAnswers: (model, _, { id, status }) => {
    if (status.type !== 'awaiting_input') return [model, []]
    const { questionId, questions } = status
    const answers = questions.map((_, at) => model.answers[answerKey(questionId, at)] ?? '')
    return startAction(model, call('answer', { params: { id }, body: { answers, questionId } }))
  },
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>
