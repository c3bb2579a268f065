import type { Status, Task } from '@baton/shared'
import { html } from 'lit'
import { actionButton, actionCard, textArea } from '../../controls/index.js'
import { call, startAction } from '../../core/index.js'
import type { Handlers, HasAction, MsgOf, View, ViewProps } from '../../core/index.js'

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

type Props = ViewProps<Model, MsgOf<typeof handlers>>

export const view = (props: Props, status: Extract<Status, { type: 'awaiting_input' }>): View => {
  const { answers } = props.model
  const fields = status.questions.map((label, at) => {
    const key = answerKey(status.questionId, at)
    const onInput = (text: string): void => props.send({ type: 'TypedAnswer', key, text })
    return textArea({ label, rows: 2, required: true, value: answers[key] ?? '', onInput })
  })
  const body = html`${fields}
    <div class="row">
      ${actionButton(props, { label: 'Send answers', route: 'answer', look: 'primary' })}
    </div>`
  const title = `${status.agentName ?? 'An agent'} asks`
  return actionCard(props, { title, msg: { type: 'SubmittedAnswers' } }, body)
}
