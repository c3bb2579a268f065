import { html, nothing } from 'lit'
import {
  actionButton,
  actionFailure,
  button,
  checkbox,
  failure,
  textArea,
  textInput,
} from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import type { handlers, Model } from './pull-request.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const FOLLOW = 'Send failed checks, reviews and conflicts to the agent, and push its fixes'

/** It takes the place of the merge form's fields. */
export const pullRequestForm = (props: Props, blocked: boolean): View | null => {
  const {
    model: { pullRequestDraft: draft },
    send,
  } = props
  if (!draft) return null
  const edit = (change: Partial<typeof draft> | null): void =>
    send({ type: 'EditedPullRequest', change })
  return html`${textInput({ label: 'Title', value: draft.title, onInput: (title) => edit({ title }) })}
    ${textArea({ label: 'Body', rows: 8, value: draft.body, onInput: (body) => edit({ body }) })}
    ${draft.problem ? html`<p class="hint">Baton cannot follow it. ${draft.problem}</p>` : checkbox(FOLLOW, draft.follow, () => edit({ follow: !draft.follow }))}
    <div class="row">
      ${actionButton(props, { label: 'Push and open it', route: 'pushTask', look: 'primary', blocked })}
      ${button('Discard', () => edit(null), { look: 'quiet' })}
    </div>`
}

export const followView = ({ model, task: { pullRequest }, send }: Props): View =>
  pullRequest?.state === 'open'
    ? html`${checkbox(FOLLOW, pullRequest.follow, () => send({ type: 'ChoseFollow', follow: !pullRequest.follow }))}
      ${failure(pullRequest.problem)} ${actionFailure(model, 'followPullRequest')}`
    : nothing

/** For a task whose follow-up waits for the user. */
export const heldCard = (props: Props, detail: string | null): View => {
  const choose = (label: string, follow: boolean, look?: 'primary'): View =>
    actionButton(props, {
      label,
      look,
      route: 'followPullRequest',
      msg: { type: 'ChoseFollow', follow },
    })
  return html`<section class="card stack attention" aria-label="Pull request">
    <h2>Its pull request needs you</h2>
    <p class="plain">${detail}</p>
    <div class="row">
      ${choose('Keep following', true, 'primary')} ${choose('Stop following', false)}
    </div>
    ${actionFailure(props.model, 'followPullRequest')}
  </section>`
}
