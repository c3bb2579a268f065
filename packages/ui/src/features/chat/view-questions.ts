import type { Status } from '@baton/shared'
import { html } from 'lit'
import { actionButton, actionCard, textArea } from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import { answerKey, type Model, type Msg } from './update-questions.js'

export const questionsCard = (
  { model, send }: ViewProps<Model, Msg>,
  status: Extract<Status, { type: 'awaiting_input' }>,
): View => {
  const fields = status.questions.map((label, at) => {
    const key = answerKey(status.questionId, at)
    const onInput = (text: string): void => send({ type: 'TypedAnswer', key, text })
    return textArea({ label, rows: 2, required: true, value: model.answers[key] ?? '', onInput })
  })
  const button = actionButton(model, { label: 'Send answers', route: 'answer', look: 'primary' })
  const onSubmit = (): void => send({ type: 'SubmittedAnswers' })
  const body = html`${fields}
    <div class="row">${button}</div>`
  return actionCard(model, { title: `${status.agentName ?? 'An agent'} asks`, onSubmit }, body)
}
