import type { Message, PageModule, RuntimeMsg, Update } from '../core/index.js'
import * as Compare from '../features/forks/update-compare.js'
import * as Changes from '../features/review/update.js'
import * as Workers from '../features/workers/update.js'
import * as Workflows from '../features/workflows/update-catalog.js'
import * as Agents from '../pages/agents/update.js'
import * as Board from '../pages/board/update.js'
import * as Chat from '../pages/chat/update.js'
import * as NewTask from '../pages/new-task/update.js'
import * as Task from '../pages/task/update.js'

const pages = {
  board: Board,
  'new-task': NewTask,
  task: Task,
  chat: Chat,
  changes: Changes,
  compare: Compare,
  agents: Agents,
  workflows: Workflows,
  workers: Workers,
  missing: { receive: (): Update<null> => [null, []] },
}

export type PageName = keyof typeof pages
export type PageModels = { [Name in PageName]: ReturnType<(typeof pages)[Name]['receive']>[0] }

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
  return isChanges
    ? { name: 'changes', model: Changes.init(id, index ? Number(index) : null) }
    : MISSING
}

export const pageAt = (path: string): Page => {
  const [first, id, ...tab] = path.split('/').filter(Boolean)
  if (id !== undefined) return first === 'tasks' ? taskPageAt(id, tab.join('/')) : MISSING
  if (first === undefined) return { name: 'board', model: Board.init }
  if (first === 'new') return { name: 'new-task', model: NewTask.init }
  if (first === 'agents') return { name: first, model: Agents.init }
  if (first === 'workflows') return { name: first, model: Workflows.init }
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
