import * as Agents from '../pages/agents/update.js'
import * as Board from '../pages/board/update.js'
import * as NewTask from '../pages/new-task/update.js'
import * as Task from '../pages/task/update.js'
import type { News, Update } from './commands.js'
import type { Msg } from './messages.js'
import type { Model, Page } from './model.js'
import { addressOf } from './route.js'
import * as Chat from '../pages/chat/update.js'
import * as Workflows from '../pages/workflows/update.js'
import * as Changes from '../pages/changes/update.js'
import * as Compare from '../pages/compare/update.js'
import * as Workers from '../pages/workers/update.js'

const PAGES_KEPT = 10

export const pageAt = (path: string): Page => {
  const address = addressOf(path)
  switch (address.page) {
    case 'board':
      return { type: 'board', model: Board.init }
    case 'new-task':
      return { type: 'new-task', model: NewTask.init }
    case 'agents':
      return { type: 'agents', model: Agents.init }
    case 'task':
      return { type: 'task', model: Task.init(address.id) }
    case 'chat':
      return { type: 'chat', model: Chat.init(address.id) }
    case 'workflows':
      return { type: 'workflows', model: Workflows.init }
    case 'changes':
      return { type: 'changes', model: Changes.init(address.id, address.handoffIndex) }
    case 'compare':
      return { type: 'compare', model: Compare.init(address.id) }
    case 'workers':
      return { type: 'workers', model: Workers.init }
    case 'missing':
      return { type: 'missing' }
  }
}

/** A page as it begins, but with what the user had typed. */
const draftsOf = (page: Page): Page => {
  switch (page.type) {
    case 'board':
      return { ...page, model: { ...Board.init, search: page.model.search } }
    case 'new-task':
      return { ...page, model: page.model.saving ? NewTask.init : { ...page.model, picker: null } }
    case 'agents':
      return { ...page, model: { ...Agents.init, repo: page.model.repo, draft: page.model.draft } }
    case 'task':
      return { ...page, model: Task.draftsOf(page.model) }
    case 'chat':
      return { ...page, model: Chat.draftsOf(page.model) }
    case 'changes':
      return { ...page, model: Changes.draftsOf(page.model) }
    case 'compare':
      return { ...page, model: Compare.init(page.model.id) }
    case 'workflows':
    case 'workers':
    case 'missing':
      return page
  }
}

export const goTo = (model: Model, path: string): Model => {
  if (path === model.path) return model
  const others = [...model.left].filter(([at]) => at !== path).slice(-PAGES_KEPT)
  const left = new Map([...others, [model.path, draftsOf(model.page)]])
  return { ...model, path, page: model.left.get(path) ?? pageAt(path), left }
}

type ForPage = Extract<Msg, { msg: unknown }> | { readonly type: 'News'; readonly msg: News }

const lift = <T, M>(
  { type }: { readonly type: T },
  [model, cmds]: Update<M>,
): Update<{ type: T; model: M }> => [{ type, model }, cmds]

const onPage = (page: Page, msg: ForPage): Update<Page> => {
  if (page.type === 'board' && (msg.type === 'Board' || msg.type === 'News'))
    return lift(page, Board.update(page.model, msg.msg))
  if (page.type === 'new-task' && (msg.type === 'NewTask' || msg.type === 'News'))
    return lift(page, NewTask.update(page.model, msg.msg))
  if (page.type === 'agents' && (msg.type === 'Agents' || msg.type === 'News'))
    return lift(page, Agents.update(page.model, msg.msg))
  if (page.type === 'task' && (msg.type === 'Task' || msg.type === 'News'))
    return lift(page, Task.update(page.model, msg.msg))
  if (page.type === 'chat' && (msg.type === 'Chat' || msg.type === 'News'))
    return lift(page, Chat.update(page.model, msg.msg))
  if (page.type === 'workflows' && (msg.type === 'Workflows' || msg.type === 'News'))
    return lift(page, Workflows.update(page.model, msg.msg))
  if (page.type === 'changes' && (msg.type === 'Changes' || msg.type === 'News'))
    return lift(page, Changes.update(page.model, msg.msg))
  if (page.type === 'compare' && (msg.type === 'Compare' || msg.type === 'News'))
    return lift(page, Compare.update(page.model, msg.msg))
  if (page.type === 'workers' && msg.type === 'News')
    return lift(page, Workers.update(page.model, msg.msg))
  return [page, []]
}

/** Gives a message to the page that it is for. News is for whichever page is showing. */
export const toPage = (model: Model, msg: ForPage): Update<Model> => {
  const [page, cmds] = onPage(model.page, msg)
  return [{ ...model, page }, cmds]
}
