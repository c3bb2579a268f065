// Each page but the board is fetched when the user first goes to it, to keep the first download small.
import { html } from 'lit'
import { addPage, type ModuleOf, type PageName } from '../app/pages.js'
import type { Update, View } from '../core/index.js'
import * as Board from '../pages/board.js'

const missing = {
  init: null,
  receive: (): Update<null> => [null, []],
  view: (): View =>
    html`<div class="narrow">
      <h1>There is no such page</h1>
      <p><a href="/">Go to the board</a></p>
    </div>`,
}

const joined = async <A, B>(update: Promise<A>, view: Promise<B>): Promise<A & B> => {
  const [logic, drawing] = await Promise.all([update, view])
  return { ...logic, ...drawing }
}

const loaders: { [Name in PageName]: () => Promise<ModuleOf<Name>> } = {
  board: () => Promise.resolve(Board),
  missing: () => Promise.resolve(missing),
  'new-task': () =>
    joined(import('../pages/new-task/update.js'), import('../pages/new-task/view.js')),
  task: () => joined(import('../pages/task/update.js'), import('../pages/task/view.js')),
  compare: () =>
    joined(
      import('../features/forks/update-compare.js'),
      import('../features/forks/view-compare.js'),
    ),
  agents: () => joined(import('../pages/agents/update.js'), import('../pages/agents/view.js')),
  workflows: () =>
    joined(
      import('../features/workflows/update-catalog.js'),
      import('../features/workflows/view-catalog.js'),
    ),
  workers: () =>
    joined(import('../features/workers/update.js'), import('../features/workers/view.js')),
  rules: () =>
    joined(
      import('../features/permissions/update-rules.js'),
      import('../features/permissions/view-rules.js'),
    ),
  deleted: () =>
    joined(import('../features/review/update-kept.js'), import('../features/review/view-kept.js')),
  queue: () =>
    joined(
      import('../features/landing/update-queue.js'),
      import('../features/landing/view-queue.js'),
    ),
  races: () =>
    joined(import('../features/races/update-races.js'), import('../features/races/view-races.js')),
  race: () =>
    joined(import('../features/races/update-race.js'), import('../features/races/view-race.js')),
  files: () =>
    joined(import('../features/why/update-file.js'), import('../features/why/view-file.js')),
  search: () =>
    joined(import('../features/search/update.js'), import('../features/search/view.js')),
  spending: () =>
    joined(import('../features/spending/update.js'), import('../features/spending/view.js')),
  replays: () =>
    joined(
      import('../features/replays/update-replays.js'),
      import('../features/replays/view-replays.js'),
    ),
  replay: () =>
    joined(
      import('../features/replays/update-replay.js'),
      import('../features/replays/view-replay.js'),
    ),
  schedules: () =>
    joined(import('../features/schedules/update.js'), import('../features/schedules/view.js')),
  sessions: () =>
    joined(
      import('../features/terminal/sessions.js'),
      import('../features/terminal/view-sessions.js'),
    ),
}

export const pageNames = Object.keys(loaders).filter((name): name is PageName => name in loaders)

export const loadPage = async <Name extends PageName>(name: Name): Promise<void> =>
  addPage(name, await loaders[name]())
