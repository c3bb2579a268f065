import { html, nothing } from 'lit'
import { keyed } from 'lit/directives/keyed.js'
import { button, failure, handleSubmit, icon, textInput } from '../controls/index.js'
import { valueOf, type Message, type Send, type View } from '../core/index.js'
import type { Model } from './model.js'
import { pageView } from './pages.js'
import type { Msg } from './update.js'
import { dialogView } from './view-dialog.js'
import { sideView } from './view-side.js'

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

const demoBanner = html`<p class="banner">
  This is a demo. Its agents are scripts, and no model is involved.
</p>`

const banners = ({ connection, announcement, server }: Model, send: Send<Msg>): View => {
  const notice = html`<p class="banner">
    <span class="grow">${announcement}</span>
    ${button('Dismiss', () => send({ type: 'Announced', text: null }), { look: 'quiet' })}
  </p>`
  return html`<div role="status">
      ${connection === 'lost' ? lostBanner : nothing} ${announcement ? notice : nothing}
    </div>
    ${valueOf(server)?.demo ? demoBanner : nothing}`
}

export const view = (model: Model, send: Send<Msg>): View => {
  const { token, connection, page, pageKey, nowMs, server, copiedKey } = model
  if (token === null || connection === 'refused') return html`<main>${signIn(model, send)}</main>`
  const copy = (key: string, text: string): void => send({ type: 'ClickedCopy', key, text })
  const sendToPage = (msg: Message): void => send({ type: 'Page', to: page.name, msg })
  const hasTasks = model.tasks.size > 0 || model.listsDue > 0
  const context = { nowMs, server, token, hasTasks, copy, copiedKey }
  return html`<div class="app">
      ${sideView(model, send)}
      <div class="content">
        ${banners(model, send)}
        ${keyed(pageKey, html`<main class="${page.name}-page" tabindex="-1">${pageView(page, context, sendToPage)}</main>`)}
      </div>
    </div>
    ${dialogView(model, send)}`
}
