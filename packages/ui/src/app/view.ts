import type { ServerInfo } from '@baton/shared'
import { html, nothing } from 'lit'
import { button, failure, handleSubmit, icon, navLink, textInput } from '../controls/index.js'
import { valueOf, type Message, type Send, type View } from '../core/index.js'
import type { Model } from './model.js'
import { pageView } from './pages.js'
import type { Msg } from './update.js'

const signIn = (model: Model, send: Send<Msg>): View =>
  html`<form class="narrow stack" @submit=${handleSubmit(() => send({ type: 'SubmittedToken' }))}>
    <h1>Sign in</h1>
    <p>
      Baton starts programs on your machine, so it needs its token. Open the address that it printed
      in your terminal, or paste that address here.
    </p>
    ${failure(model.connection === 'refused' ? 'Baton did not accept that token.' : null)}
    ${textInput({ label: 'Address or token', required: true, value: model.tokenDraft, onInput: (text) => send({ type: 'TypedToken', text }) })}
    <div class="row"><button class="primary">Sign in</button></div>
  </form>`

const lostBanner = html`<p class="banner warning">
  ${icon('alert')} The connection to Baton is lost. Trying again…
</p>`

const serverBanner = ({ demo, hasWorkers, programs }: ServerInfo): View => {
  if (demo)
    return html`<p class="banner">
      This is a demo. Its agents are scripts, and no model is involved.
    </p>`
  if (hasWorkers || programs.some(({ path }) => path !== null)) return nothing
  return html`<p class="banner warning">
    <span
      >No agent program is installed. Get one, for instance with
      <code>${programs[0]?.install}</code>, sign in to it, and reload this page. To look around
      without one, run <code>baton demo</code>.</span
    >
  </p>`
}

const banners = ({ connection, announcement, server }: Model, send: Send<Msg>): View => {
  const notice = html`<p class="banner">
    <span class="grow">${announcement}</span>
    ${button('Dismiss', () => send({ type: 'Announced', text: null }), { look: 'quiet' })}
  </p>`
  return html`<div role="status">
      ${connection === 'lost' ? lostBanner : nothing} ${announcement ? notice : nothing}
    </div>
    ${server.type === 'loaded' ? serverBanner(server.value) : nothing}`
}

const attentionLink = (count: number): View =>
  html`<a class="badge attention" href="/"
    >${icon('hand')} ${count} ${count === 1 ? 'needs' : 'need'} you</a
  >`

const topBar = ({ needsUser, page, notifying, server }: Model, send: Send<Msg>): View =>
  html`<header class="top-bar row">
    <a class="brand" href="/">${icon('baton')} Baton</a>
    <nav aria-label="Main">
      ${navLink('Board', '/', page.name === 'board')}
      ${navLink('Agents', '/agents', page.name === 'agents')}
      ${navLink('Workflows', '/workflows', page.name === 'workflows')}
      ${navLink('Rules', '/rules', page.name === 'rules')}
      ${valueOf(server)?.hasWorkers ? navLink('Workers', '/workers', page.name === 'workers') : nothing}
    </nav>
    ${needsUser.size > 0 ? attentionLink(needsUser.size) : nothing}
    <button
      class="quiet push"
      aria-label="Notifications"
      aria-pressed=${notifying}
      title="Notify me when a task needs me or ends"
      @click=${() => send({ type: 'ClickedNotifications' })}
    >
      ${icon('bell')} ${notifying ? 'On' : 'Off'}
    </button>
    <a class="button primary" href="/new">${icon('plus')} New task</a>
  </header>`

export const view = (model: Model, send: Send<Msg>): View => {
  const { token, connection, page, nowMs, server, copiedKey } = model
  if (token === null || connection === 'refused') return html`<main>${signIn(model, send)}</main>`
  const copy = (key: string, text: string): void => send({ type: 'ClickedCopy', key, text })
  const sendToPage = (msg: Message): void => send({ type: 'Page', to: page.name, msg })
  return html`${topBar(model, send)} ${banners(model, send)}
    <main tabindex="-1">${pageView(page, { nowMs, server, copy, copiedKey }, sendToPage)}</main>`
}
