import { clip, type SessionInfo } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, ago, button, remoteView } from '../../controls/index.js'
import { valueOf, type MsgOf, type ReplyTo, type View, type ViewProps } from '../../core/index.js'
import { repoSelect } from '../repositories/repository.js'
import type { handlers, Model } from './sessions.js'

const TITLE_CHARS = 140

type Props = ViewProps<Model, MsgOf<typeof handlers>>

const programName = ({ context }: Props, provider: string): string =>
  valueOf(context.server)?.programs.find((it) => it.provider === provider)?.label ?? provider

const card = (props: Props, { provider, sessionId, title, updatedAt }: SessionInfo): View => {
  const { model, context, send } = props
  const own = { action: model.adopting === sessionId ? model.action : null }
  const msg = { type: 'ClickedAdopt', provider, sessionId } as const
  return html`<li class="card stack">
    <div class="row">
      <div class="grow">
        <h2>${clip(title, TITLE_CHARS) || 'Untitled'}</h2>
        <span class="meta"
          ><span>${programName(props, provider)}</span
          ><span>${ago(updatedAt, context.nowMs)}</span></span
        >
      </div>
      ${actionButton({ model: own, send }, { label: 'Adopt', route: 'adoptSession', msg })}
    </div>
    ${actionFailure(own)}
  </li>`
}

const EMPTY =
  'No conversation was found in this repository. Begin one there in the terminal of an agent program, then look again.'

const listView = (props: Props, { items, skipped }: ReplyTo<'listSessions'>): View =>
  html`${skipped.map(({ provider, reason }) => html`<p class="note warning">${programName(props, provider)}: ${reason}</p>`)}
  ${
    items.length === 0
      ? html`<p class="empty">${EMPTY}</p>`
      : html`<ul class="stack">
          ${items.map((it) => card(props, it))}
        </ul>`
  }`

export const view = (props: Props): View => {
  const { model, context, send } = props
  const choose = (repo: string): void => send({ type: 'ChoseRepo', repo })
  return html`<div class="narrow stack">
    <h1>Terminal conversations</h1>
    <p class="hint">
      Adopt makes a task of a conversation, with its history and a copy of your uncommitted work.
      Your checkout and the original conversation do not change.
    </p>
    ${repoSelect(context, model.repo ?? '', choose)}
    ${remoteView(model.sessions, (list) => listView(props, list))}
    ${model.sessions.type === 'loading' ? nothing : html`<div class="row">${button('Look again', () => choose(model.repo ?? ''))}</div>`}
  </div>`
}
