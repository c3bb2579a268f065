import { html } from 'lit'
import { lazyView } from '../controls/index.js'
import type { Context, Message, PageModule, RuntimeMsg, Send, Update, View } from '../core/index.js'
import * as Compare from '../features/forks/update-compare.js'
import * as Rules from '../features/permissions/update-rules.js'
import * as Kept from '../features/review/update-kept.js'
import * as Sessions from '../features/terminal/sessions.js'
import * as Workers from '../features/workers/update.js'
import * as Catalog from '../features/workflows/update-catalog.js'
import * as Agents from '../pages/agents/update.js'
import * as Board from '../pages/board.js'
import * as Changes from '../pages/changes.js'
import * as Chat from '../pages/chat/update.js'
import * as NewTask from '../pages/new-task.js'
import * as Task from '../pages/task/update.js'

const missingView = (): View =>
  html`<div class="narrow">
    <h1>There is no such page</h1>
    <p><a href="/">Go to the board</a></p>
  </div>`

/** Most views are fetched on demand, to keep the first download small. */
const pages = {
  board: Board,
  'new-task': NewTask,
  task: { ...Task, view: lazyView(() => import('../pages/task/view.js')) },
  chat: { ...Chat, view: lazyView(() => import('../pages/chat/view.js')) },
  changes: Changes,
  compare: { ...Compare, view: lazyView(() => import('../features/forks/view-compare.js')) },
  agents: { ...Agents, view: lazyView(() => import('../pages/agents/view.js')) },
  workflows: { ...Catalog, view: lazyView(() => import('../features/workflows/view-catalog.js')) },
  workers: { ...Workers, view: lazyView(() => import('../features/workers/view.js')) },
  rules: { ...Rules, view: lazyView(() => import('../features/permissions/view-rules.js')) },
  deleted: { ...Kept, view: lazyView(() => import('../features/review/view-kept.js')) },
  sessions: { ...Sessions, view: lazyView(() => import('../features/terminal/view-sessions.js')) },
  missing: { receive: (): Update<null> => [null, []], view: missingView },
}

export type PageName = keyof typeof pages
type PageModels = { [Name in PageName]: ReturnType<(typeof pages)[Name]['receive']>[0] }

export type Page<Names extends PageName = PageName> = {
  [Name in Names]: { readonly name: Name; readonly model: PageModels[Name] }
}[Names]

const modules: { [Name in PageName]: PageModule<PageModels[Name]> } = pages

const MISSING: Page = { name: 'missing', model: null }

const taskPageAt = (id: string, tab: string): Page => {
  if (tab === '') return { name: 'task', model: Task.init(id) }
  if (tab === 'chat') return { name: 'chat', model: Chat.init(id) }
  if (tab === 'compare') return { name: 'compare', model: Compare.init(id) }
  const [isChanges, index] = /^changes(?:\/(\d{1,9}))?$/.exec(tab) ?? []
  if (!isChanges) return MISSING
  return { name: 'changes', model: Changes.init(id, index ? Number(index) : null) }
}

export const pageAt = (path: string): Page => {
  const [first, id, ...tab] = path.split('/').filter(Boolean)
  if (id !== undefined) return first === 'tasks' ? taskPageAt(id, tab.join('/')) : MISSING
  if (first === undefined) return { name: 'board', model: Board.init }
  if (first === 'new') return { name: 'new-task', model: NewTask.init }
  if (first === 'agents') return { name: first, model: Agents.init }
  if (first === 'rules') return { name: first, model: Rules.init }
  if (first === 'deleted') return { name: first, model: Kept.init }
  if (first === 'sessions') return { name: first, model: Sessions.init }
  if (first === 'workflows') return { name: first, model: Catalog.init }
  return first === 'workers' ? { name: first, model: Workers.init } : MISSING
}

export const keepDrafts = <Name extends PageName>({ name, model }: Page<Name>): Page<Name> => ({
  name,
  model: modules[name].keepDrafts?.(model) ?? model,
})

export const receiveOnPage = <Name extends PageName>(
  { name, model }: Page<Name>,
  msg: RuntimeMsg,
): Update<Page<Name>> => {
  const [next, cmds] = modules[name].receive(model, msg)
  return [{ name, model: next }, cmds]
}

export const updatePage = <Name extends PageName>(
  { name, model }: Page<Name>,
  msg: Message,
): Update<Page<Name>> => {
  const [next, cmds] = modules[name].update?.(model, msg) ?? [model, []]
  return [{ name, model: next }, cmds]
}

export const pageView = <Name extends PageName>(
  { name, model }: Page<Name>,
  context: Context,
  send: Send<Message>,
): View => modules[name].view({ model, context, send })
