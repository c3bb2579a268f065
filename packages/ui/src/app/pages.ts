// The pages, their addresses, and how the app calls whichever is open.
import type { Context, Message, PageModule, RuntimeMsg, Send, Update, View } from '../core/index.js'
import { placeAt } from '../core/paths.js'
import type { Model as Compare } from '../features/forks/update-compare.js'
import type { Model as Queue } from '../features/landing/update-queue.js'
import type { Model as Race } from '../features/races/update-race.js'
import type { Model as Races } from '../features/races/update-races.js'
import type { Model as Rules } from '../features/permissions/update-rules.js'
import type { Model as Deleted } from '../features/review/update-kept.js'
import type { Model as Sessions } from '../features/terminal/sessions.js'
import type { Model as Workers } from '../features/workers/update.js'
import type { Model as Workflows } from '../features/workflows/update-catalog.js'
import type { Model as Agents } from '../pages/agents/update.js'
import type { Model as Board } from '../pages/board.js'
import type { Model as NewTask } from '../pages/new-task/update.js'
import type { Model as Task } from '../pages/task/update.js'
import type { Model as Replay } from '../features/replays/update-replay.js'
import type { Model as Replays } from '../features/replays/update-replays.js'
import type { Model as Schedules } from '../features/schedules/update.js'
import type { Model as Search } from '../features/search/update.js'
import type { Model as Spending } from '../features/spending/update.js'
import type { Model as File } from '../features/why/update-file.js'

export interface PageModels {
  readonly board: Board
  readonly 'new-task': NewTask
  readonly task: Task
  readonly compare: Compare
  readonly agents: Agents
  readonly workflows: Workflows
  readonly workers: Workers
  readonly rules: Rules
  readonly deleted: Deleted
  readonly sessions: Sessions
  readonly queue: Queue
  readonly races: Races
  readonly race: Race
  readonly files: File
  readonly search: Search
  readonly spending: Spending
  readonly replays: Replays
  readonly replay: Replay
  readonly schedules: Schedules
  readonly missing: null
}

export type PageName = keyof PageModels
export type ModuleOf<Name extends PageName> = PageModule<PageModels[Name]>

export type Page<Names extends PageName = PageName> = {
  [Name in Names]: { readonly name: Name; readonly model: PageModels[Name] }
}[Names]

const fetched: { [Name in PageName]?: ModuleOf<Name> } = {}

/** The runtime fetches a page's code, and adds it here before it tells `update` of the page's address. */
export const addPage = <Name extends PageName>(name: Name, module: ModuleOf<Name>): void =>
  void Object.assign(fetched, { [name]: module })

const moduleOf = <Name extends PageName>(name: Name): PageModule<PageModels[Name]> => {
  const module: PageModule<PageModels[Name]> | undefined = fetched[name]
  if (!module) throw new Error(`The page "${name}" has not been loaded.`)
  return module
}

const plainPages: readonly PageName[] = [
  'agents',
  'workflows',
  'workers',
  'rules',
  'deleted',
  'sessions',
  'queue',
  'races',
  'files',
  'search',
  'spending',
  'replays',
  'schedules',
]

/** `key` names the page: all the addresses of one task's workspace have the same. */
export const routeAt = (path: string): Readonly<{ name: PageName; key: string; id: string }> => {
  const [first = '', id = '', ...rest] = path.split('/').filter(Boolean)
  if (id === '') {
    const name =
      first === '' ? 'board' : first === 'new' ? 'new-task' : plainPages.find((it) => it === first)
    return { name: name ?? 'missing', key: `/${first}`, id }
  }
  if (first === 'races' && rest.length === 0) return { name: 'race', key: `/races/${id}`, id }
  if (first === 'replays' && rest.length === 0) return { name: 'replay', key: `/replays/${id}`, id }
  if (first === 'search') return { name: first, key: path, id }
  if (first === 'files') return { name: first, key: '/files', id }
  if (first === 'tasks' && placeAt(path)) return { name: 'task', key: `/tasks/${id}`, id }
  return {
    name: first === 'tasks' && rest.join() === 'compare' ? 'compare' : 'missing',
    key: path,
    id,
  }
}

export const newPage = <Name extends PageName>(name: Name, id: string): Page<Name> => {
  const { init } = moduleOf(name)
  return { name, model: init instanceof Function ? init(id) : init }
}

export const draftsOn = <Name extends PageName>(
  page: Page<Name>,
): (readonly [string, string])[] => {
  const { drafts } = moduleOf(page.name)
  return drafts ? [[drafts.key(page.model), drafts.save(page.model)]] : []
}

export const restoreDrafts = <Name extends PageName>(
  { name, model }: Page<Name>,
  key: string,
  text: string,
): Page<Name> => {
  const { drafts } = moduleOf(name)
  return { name, model: drafts?.key(model) === key ? drafts.restore(model, text) : model }
}

export const receiveOnPage = <Name extends PageName>(
  { name, model }: Page<Name>,
  msg: RuntimeMsg,
): Update<Page<Name>> => {
  const [next, cmds] = moduleOf(name).receive(model, msg)
  return [{ name, model: next }, cmds]
}

export const updatePage = <Name extends PageName>(
  { name, model }: Page<Name>,
  msg: Message,
): Update<Page<Name>> => {
  const [next, cmds] = moduleOf(name).update?.(model, msg) ?? [model, []]
  return [{ name, model: next }, cmds]
}

export const pageView = <Name extends PageName>(
  { name, model }: Page<Name>,
  context: Context,
  send: Send<Message>,
): View => moduleOf(name).view({ model, context, send })
