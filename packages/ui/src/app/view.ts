import { html, nothing, type TemplateResult } from 'lit'
import { live } from 'lit/directives/live.js'
import { boardView } from '../pages/board/view.js'
import { newTaskView } from '../pages/new-task/view.js'
import { taskView } from '../pages/task/view.js'
import { submitted, typed } from '../views/controls.js'
import { icon } from '../views/icons.js'
import type { Msg, Send } from './messages.js'
import type { Model } from './model.js'
import { valueOf } from './remote.js'
import { agentsView } from '../pages/agents/view.js'
import { chatView } from '../pages/chat/view.js'
import { workflowsView } from '../pages/workflows/view.js'
import { changesView } from '../pages/changes/view.js'
import { compareView } from '../pages/compare/view.js'
import { workersView } from '../pages/workers/view.js'

const pageView = (model: Model, send: Send<Msg>): TemplateResult => {
  const { page } = model
  switch (page.type) {
    case 'board':
      return boardView(page.model, model, (msg) => send({ type: 'Board', msg }))
    case 'new-task':
      return newTaskView(page.model, model, (msg) => send({ type: 'NewTask', msg }))
    case 'task':
      return taskView(page.model, model, (msg) => send({ type: 'Task', msg }))
    case 'agents':
      return agentsView(page.model, model, (msg) => send({ type: 'Agents', msg }))
    case 'chat':
      return chatView(page.model, model, (msg) => send({ type: 'Chat', msg }))
    case 'workflows':
      return workflowsView(page.model, model, (msg) => send({ type: 'Workflows', msg }))
    case 'changes':
      return changesView(page.model, model, (msg) => send({ type: 'Changes', msg }))
    case 'compare':
      return compareView(page.model, (msg) => send({ type: 'Compare', msg }))
    case 'workers':
      return workersView(page.model, model)
    case 'missing':
      return html`<div class="narrow">
        <h1>There is no such page</h1>
        <p><a href="/">Go to the board</a></p>
      </div>`
  }
}

const signIn = (model: Model, send: Send<Msg>): TemplateResult =>
  html`<form class="narrow stack" @submit=${submitted(() => send({ type: 'SubmittedToken' }))}>
    <h1>Sign in</h1>
    <p>
      Baton starts programs on your machine, so it needs its token. Open the address that it printed
      in your terminal, or paste that address here.
    </p>
    ${model.connection === 'refused' ? html`<p class="failure" role="alert">Baton did not accept that token.</p>` : nothing}
    <label
      >Address or token
      <input
        required
        autocomplete="off"
        .value=${live(model.tokenDraft)}
        @input=${typed((text) => send({ type: 'TypedToken', text }))}
      />
    </label>
    <div class="row"><button class="primary">Sign in</button></div>
  </form>`

const banners = (model: Model, send: Send<Msg>): TemplateResult => {
  const server = valueOf(model.server)
  const missing =
    server &&
    !server.demo &&
    !server.hasWorkers &&
    server.programs.every(({ path }) => path === null)
  return html`
    <div role="status">
      ${
        model.connection === 'lost'
          ? html`<p class="banner warning">
              ${icon('alert')} The connection to Baton is lost. Trying again…
            </p>`
          : nothing
      }
      ${
        model.announcement
          ? html`<p class="banner">
              <span class="grow">${model.announcement}</span>
              <button class="quiet" @click=${() => send({ type: 'Announced', text: null })}>
                Dismiss
              </button>
            </p>`
          : nothing
      }
    </div>
    ${server?.demo ? html`<p class="banner">This is a demo. Its agents are scripts, and no model is involved.</p>` : nothing}
    ${
      missing
        ? html`<p class="banner warning">
            <span
              >No agent program is installed. Get one, for instance with
              <code>${server.programs[0]?.install}</code>, sign in to it, and reload this page. To
              look around without one, run <code>baton demo</code>.</span
            >
          </p>`
        : nothing
    }
  `
}

const topBar = ({ needsUser, page, notifying, server }: Model, send: Send<Msg>): TemplateResult =>
  html`<header class="top-bar">
    <a class="brand" href="/">${icon('baton')} Baton</a>
    <nav aria-label="Main">
      <a href="/" aria-current=${page.type === 'board' ? 'page' : 'false'}>Board</a>
      <a href="/agents" aria-current=${page.type === 'agents' ? 'page' : 'false'}>Agents</a>
      <a href="/workflows" aria-current=${page.type === 'workflows' ? 'page' : 'false'}
        >Workflows</a
      >
      ${valueOf(server)?.hasWorkers ? html`<a href="/workers" aria-current=${page.type === 'workers' ? 'page' : 'false'}>Workers</a>` : nothing}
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

export const view = (model: Model, send: Send<Msg>): TemplateResult =>
  model.token === null || model.connection === 'refused'
    ? html`<main>${signIn(model, send)}</main>`
    : html`${topBar(model, send)} ${banners(model, send)}
        <main tabindex="-1">${pageView(model, send)}</main>`
