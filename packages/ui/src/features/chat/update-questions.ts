import type { Task } from '@baton/shared'
import { startAction, type HasAction } from '../../core/action.js'
import { call, type Update } from '../../core/update.js'

export interface Model extends HasAction {
  /** Drafts by `answerKey`, so that new questions never show the answers to old ones. */
  readonly answers: Readonly<Record<string, string>>
}

export type Msg =
  | { readonly type: 'TypedAnswer'; readonly key: string; readonly text: string }
  | { readonly type: 'SubmittedAnswers' }

export const init = { answers: {} }

export const answerKey = (questionId: string, at: number): string => `${questionId}.${at}`

export const update = (model: Model, msg: Msg, { id, status }: Task): Update<Model> => {
  switch (msg.type) {
    case 'TypedAnswer':
      return [{ ...model, answers: { ...model.answers, [msg.key]: msg.text } }, []]
    case 'SubmittedAnswers': {
      if (status.type !== 'awaiting_input') return [model, []]
      const { questionId, questions } = status
      const answers = questions.map((_, at) => model.answers[answerKey(questionId, at)] ?? '')
      return startAction(model, call('answer', { params: { id }, body: { answers, questionId } }))
    }
  }
}
