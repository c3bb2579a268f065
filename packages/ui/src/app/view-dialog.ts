import type { SearchHit, TaskSummary } from '@baton/shared'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { ref } from 'lit/directives/ref.js'
import { button, folderName, handleInput } from '../controls/index.js'
import { mainPathOf, searchPath, type Content, type Send, type View } from '../core/index.js'
import { badgeOf } from '../features/tasks/status.js'
import { actionsOf, visit } from './actions.js'
import type { Model } from './model.js'
import { entryId } from './palette.js'
import { listedTasks } from './task-list.js'
import type { Msg } from './update.js'
import { clip } from '@baton/shared/internal'
import { hitPath, snippetView } from '../features/search/hits.js'

const TASKS_BEFORE_TYPING = 6
const HINT_CHARS = 24

interface Entry {
  readonly label: Content
  readonly hint: Content
  readonly msg: Msg
}

const keyView = (key: string): View =>
  html`<kbd
    >${key.replace('Mod+k', 'Ctrl+K, ⌘K').replace('ArrowDown', '↓').replace('ArrowUp', '↑')}</kbd
  >`

const taskEntry = (task: TaskSummary): Entry => ({
  label: task.title,
  hint: `${folderName(task.repo)} · ${badgeOf(task)[0]}`,
  msg: visit(mainPathOf(task)),
})

const hitEntry = (hit: SearchHit): Entry => ({
  label: snippetView(hit),
  hint: `${hit.kind} · ${clip(hit.title, HINT_CHARS)}`,
  msg: visit(hitPath(hit)),
})

/** What the server finds comes last, so that its reply moves no row. */
const entriesOf = (model: Model): readonly Entry[] => {
  const words = model.query.toLowerCase().split(/\s+/).filter(Boolean)
  const matches = (text: string): boolean => words.every((it) => text.toLowerCase().includes(it))
  const tasks = listedTasks(model).filter(({ title, repo }) =>
    matches(`${title} ${folderName(repo)}`),
  )
  const actions = actionsOf(model).flatMap(({ label, keys: [key], msg }): Entry | [] =>
    msg && matches(label) && key !== 'Mod+k' ? { label, hint: key ? keyView(key) : '', msg } : [],
  )
  return [
    ...tasks.slice(0, words.length > 0 ? undefined : TASKS_BEFORE_TYPING).map(taskEntry),
    ...actions,
    ...model.found.filter(({ id }) => !tasks.some((it) => it.id === id)).map(taskEntry),
    ...model.hits.map(hitEntry),
    ...(model.hits.length > 0
      ? [{ label: 'All hits, with filters', hint: '', msg: visit(searchPath(model.query)) }]
      : []),
  ]
}

const CLOSE: Msg = { type: 'ChoseDialog', dialog: null }

const palette = (model: Model, send: Send<Msg>): View => {
  const entries = entriesOf(model)
  const selected = Math.min(model.selectedEntry, entries.length - 1)
  const choose = (entry?: Entry): void => entry && [CLOSE, entry.msg].forEach((msg) => send(msg))
  const onKey = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key]
    if (step === undefined || event.isComposing || entries.length === 0) return
    event.preventDefault()
    if (step === 0) choose(entries[selected])
    else send({ type: 'MovedInPalette', to: (selected + step + entries.length) % entries.length })
  }
  const row = (entry: Entry, at: number): View =>
    html`<li
      id=${entryId(at)}
      role="option"
      aria-selected=${at === selected}
      @click=${() => choose(entry)}
    >
      <span class="grow one-line">${entry.label}</span><span class="hint">${entry.hint}</span>
    </li>`
  return html`<input
      role="combobox"
      aria-label="Find a task or an action"
      placeholder="Find a task or an action"
      aria-expanded="true"
      aria-controls="palette"
      aria-activedescendant=${selected < 0 ? nothing : entryId(selected)}
      autocomplete="off"
      .value=${live(model.query)}
      @input=${handleInput((text) => send({ type: 'TypedQuery', text }))}
      @keydown=${onKey}
    />
    <ul id="palette" role="listbox" tabindex="0" aria-label="Tasks and actions">
      ${entries.map(row)}
    </ul>
    ${entries.length === 0 ? html`<p class="empty">No task or action matches.</p>` : nothing}`
}

/** The keys that belong to one control, and so are not among the actions. */
const otherKeys = [
  { label: 'Send the message, or start the new task', keys: ['Enter'] },
  { label: 'Break a line', keys: ['Shift+Enter'] },
  { label: 'Send the message after the running turn', keys: ['Alt+Enter'] },
  { label: 'Send any other form', keys: ['Ctrl+Enter'] },
  { label: 'Interrupt the agent', keys: ['Esc'] },
]

const keyList = (model: Model, send: Send<Msg>): View =>
  html`<div class="stack keys">
    <div class="row">
      <h2 class="grow">Keys</h2>
      ${button('', () => send(CLOSE), { look: 'quiet', icon: 'close', name: 'Close' })}
    </div>
    <ul>
      ${[...actionsOf(model), ...otherKeys].map(({ label, keys }) => (keys.length > 0 ? html`<li><span class="grow">${label}</span>${keys.map(keyView)}</li>` : nothing))}
    </ul>
    <p class="hint">Keys with Alt, Ctrl or ⌘ also work while you type.</p>
  </div>`

/** The element is always there, because closing it is what gives the focus back. */
export const dialogView = (model: Model, send: Send<Msg>): View => {
  const keepInStep = (dialog?: Element): void => {
    if (!(dialog instanceof HTMLDialogElement)) return
    if (!model.dialog) dialog.close()
    else queueMicrotask(() => dialog.open || dialog.showModal())
  }
  const close = (event: Event): void => {
    event.preventDefault()
    send(CLOSE)
  }
  return html`<dialog
    role=${model.dialog ? 'dialog' : nothing}
    aria-label=${model.dialog === 'keys' ? 'Keys' : 'Palette'}
    ${ref(keepInStep)}
    @cancel=${close}
    @click=${(event: Event) => event.target === event.currentTarget && close(event)}
  >
    ${model.dialog ? (model.dialog === 'keys' ? keyList : palette)(model, send) : nothing}
  </dialog>`
}
