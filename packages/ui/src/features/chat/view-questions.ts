import type { Status } from '@baton/shared'
import { clip, firstLine, type QuestionOptions } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { actionButton, actionCard, markdownView, textArea } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { answerKey, type handlers, type Model } from './questions.js'

const NAME_CHARS = 120

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const optionsView = ({ model, send }: Props, key: string, offer: QuestionOptions): View[] => {
  const ticked = model.ticked[key] ?? []
  const all = offer.options.map(({ label }) => label)
  const afterClick = (label: string): readonly string[] =>
    offer.multiple ? all.filter((it) => ticked.includes(it) !== (it === label)) : [label]
  return offer.options.map(
    ({ label, description }) =>
      html`<label class="check"
        ><input
          type=${offer.multiple ? 'checkbox' : 'radio'}
          name=${key}
          .checked=${live(ticked.includes(label))}
          @change=${() => send({ type: 'TickedOptions', key, labels: afterClick(label) })}
        /><span><strong>${label}</strong> <span class="muted">${description}</span></span></label
      >`,
  )
}

/** A plain question is its field's label. One with options or several lines, as a plan, is Markdown. */
const questionView = (props: Props, question: string, key: string, at: number): View => {
  const offer = props.task.questionOptions[at] ?? { options: [], multiple: false }
  const hasOptions = offer.options.length > 0
  const onInput = (text: string): void =>
    props.send({ type: 'TypedAnswer', key, text, unticks: !offer.multiple })
  const field = { rows: 2, required: !hasOptions, value: props.model.answers[key] ?? '', onInput }
  if (!hasOptions && !question.trim().includes('\n')) return textArea({ ...field, label: question })
  const name = clip(firstLine(question), NAME_CHARS)
  return html`<div class="stack question" role="group" aria-label=${name}>
    ${markdownView(question)} ${hasOptions ? optionsView(props, key, offer) : nothing}
    ${textArea(hasOptions ? { ...field, label: 'Something else', rows: 1 } : { ...field, label: 'Your answer' })}
  </div>`
}

export const view = (props: Props, status: Extract<Status, { type: 'awaiting_input' }>): View => {
  const body = html`${status.questions.map((text, at) => questionView(props, text, answerKey(status.questionId, at), at))}
    <div class="row">
      ${actionButton(props, { label: 'Send answers', route: 'answer', look: 'primary' })}
    </div>`
  const title = `${status.agentName ?? 'An agent'} asks`
  return actionCard(props, { title, msg: { type: 'SubmittedAnswers' } }, body)
}
