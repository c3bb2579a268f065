import { clip, firstLine, type OpenQuestion, type QuestionOptions } from '@baton/shared/internal'
import { html } from 'lit'
import { live } from 'lit/directives/live.js'
import { actionButton, actionCard, markdownView, repeatBy, textArea } from '../../controls/index.js'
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

/** One choice among a few is made with one click. The second click of a double click is not a choice. */
const choiceButtons = ({ model, send }: Props, questionId: string, offer: QuestionOptions): View =>
  html`<div class="stack choices">
    ${offer.options.map(
      ({ label, description }) =>
        html`<div class="row">
          <button
            type="button"
            aria-disabled=${model.action?.type === 'pending'}
            @click=${({ detail }: MouseEvent) => detail < 2 && send({ type: 'ChoseAnswer', questionId, label })}
          >
            ${label}
          </button>
          <span class="hint grow">${description}</span>
        </div>`,
    )}
  </div>`

const isOneChoice = ({ questions, options: [offer] }: OpenQuestion): boolean =>
  questions.length === 1 && offer?.multiple === false && offer.options.length > 0

/** A plain question is its field's label. One with options or several lines, as a plan, is Markdown. */
const partView = (props: Props, asked: OpenQuestion, question: string, at: number): View => {
  const key = answerKey(asked.questionId, at)
  const offer = asked.options[at] ?? { options: [], multiple: false }
  const hasOptions = offer.options.length > 0
  const onInput = (text: string): void =>
    props.send({ type: 'TypedAnswer', key, text, unticks: !offer.multiple })
  const value = props.model.answers[key] ?? ''
  const field = { id: `answer-${key}`, rows: 2, required: !hasOptions, value, onInput }
  if (!hasOptions && !question.trim().includes('\n')) return textArea({ ...field, label: question })
  const name = clip(firstLine(question), NAME_CHARS)
  return html`<div class="stack question" role="group" aria-label=${name}>
    ${markdownView(question)}
    ${isOneChoice(asked) ? choiceButtons(props, asked.questionId, offer) : optionsView(props, key, offer)}
    ${textArea(hasOptions ? { ...field, label: 'Something else', rows: 1 } : { ...field, label: 'Your answer' })}
  </div>`
}

const card = (props: Props, asked: OpenQuestion): View => {
  const { questionId, agentName, questions } = asked
  const { answeredId, action } = props.model
  const own = { ...props, model: { action: answeredId === questionId ? action : null } }
  const look = isOneChoice(asked) ? undefined : 'primary'
  const body = html`${questions.map((text, at) => partView(props, asked, text, at))}
    <div class="row">${actionButton(own, { label: 'Send answers', route: 'answer', look })}</div>`
  const title = `${agentName ?? 'An agent'} asks`
  return actionCard(own, { title, msg: { type: 'SubmittedAnswers', questionId } }, body)
}

/** Each question keeps its own elements, so that one which comes or goes takes nobody's typing. */
export const view = (props: Props): View =>
  repeatBy('questionId', props.task.openQuestions, (asked) => card(props, asked))
