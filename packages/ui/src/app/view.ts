import type { ServerInfo } from '@baton/shared'
import { html, nothing } from 'lit'
import { button, failure, icon, lazyView, navLink } from '../controls/index.js'
import { handleSubmit, textInput } from '../controls/fields.js'
import { valueOf, type Message, type Send, type View, type ViewProps } from '../core/index.js'
import { changesView } from '../features/review/view.js'
import { boardView } from '../pages/board/view.js'
import { chatView } from '../pages/chat/view.js'
import { newTaskView } from '../pages/new-task/view.js'
import { taskView } from '../pages/task/view.js'
import type { Model } from './model.js'
import type { Page, PageModels, PageName } from './update-pages.js'
import type { Msg } from './update.js'

const missingView = (): View =>
  html`<div class="narrow">
    <h1>There is no such page</h1>
    <p><a href="/">Go to the board</a></p>
  </div>`

/** The less used pages are fetched on demand, to keep the first download small. */
const views: {
  readonly [Name in PageName]: (props: ViewProps<PageModels[Name], Message>) => View
} = {
  board: boardView,
  'new-task': newTaskView,
  task: taskView,
  chat: chatView,
  changes: changesView,
  compare: lazyView(async () => (await import('../features/forks/view-compare.js')).compareView),
  agents: lazyView(async () => (await import('../pages/agents/view.js')).agentsView),
  workflows: lazyView(
    async () => (await import('../features/workflows/view-catalog.js')).workflowsView,
  ),
  workers: lazyView(async () => (await import('../features/workers/view.js')).workersView),
  missing: missingView,
}

const pageView = <Name extends PageName>(
  page: Page<Name>,
  { nowMs, server, copiedKey }: Model,
  send: Send<Msg>,
): View => {
  const copy = (key: string, text: string): void => send({ type: 'ClickedCopy', key, text })
  return views[page.name]({
    model: page.model,
    context: { nowMs, server, copy, copiedKey },
    send: (msg) => send({ type: 'Page', to: page.name, msg }),
  })
}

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

const topBar = ({ needsUser, page, notifying, server }: Model, send: Send<Msg>): View =>
  html`<header class="top-bar row">
    <a class="brand" href="/">${icon('baton')} Baton</a>
    <nav aria-label="Main">
      ${navLink('Board', '/', page.name === 'board')}
      ${navLink('Agents', '/agents', page.name === 'agents')}
      ${navLink('Workflows', '/workflows', page.name === 'workflows')}
      ${valueOf(server)?.hasWorkers ? navLink('Workers', '/workers', page.name === 'workers') : nothing}
    </nav>
    ${
      needsUser.size > 0
        ? html`<a class="badge attention" href="/"
            >${icon('hand')} ${needsUser.size} ${needsUser.size === 1 ? 'needs' : 'need'} you</a
          >`
        : nothing
    }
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

export const view = (model: Model, send: Send<Msg>): View =>
  model.token === null || model.connection === 'refused'
    ? html`<main>${signIn(model, send)}</main>`
    : html`${topBar(model, send)} ${banners(model, send)}
        <main tabindex="-1">${pageView(model.page, model, send)}</main>`
