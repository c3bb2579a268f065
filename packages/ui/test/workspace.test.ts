// The side list, the keys, and what a task's workspace shows.
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { shortcutOf } from '../src/app/actions.js'
import { streamOf } from '../src/app/model.js'
import { listedTasks } from '../src/app/task-list.js'
import { standingOf } from '../src/features/handoffs/standing.js'
import { shows } from '../src/features/tasks/layout.js'
import { badgeOf } from '../src/features/tasks/status.js'
import { editorLink } from '../src/pages/task/view-menu.js'
import {
  answer,
  aTask,
  completed,
  connected,
  goTo,
  overview,
  pageOf,
  running,
  taskEvent,
  tick,
  viewOf,
  visit,
} from './support/story.js'
import { aRecord } from './support/working.js'

const task = viewOf('task')
const blocked = { type: 'waiting', reason: 'blocked' }
const [a, b, c] = [
  aTask({ id: 'a', repo: '/one', status: { type: 'completed' } }),
  aTask({ id: 'b', repo: '/one', status: { type: 'active' } }),
  aTask({ id: 'c', repo: '/two', status: blocked }),
]
const lists = (...items) =>
  [[], [], items].map((some) =>
    answer('listTasks', pageOf(some), ({ query }) => query.q === undefined),
  )
const rowsOf = ({ model }) => listedTasks(model).map(({ id }) => id)
const listed = visit('/tasks/a', lists(a, b, c))

test('the list has the tasks by repository, and first those that need the user', () => {
  assert.equal(rowsOf(listed), ['c', 'b', 'a'])
})

test('no row moves under the pointer, and a task that went meanwhile goes at the next connection', () => {
  const held = listed.and({ type: 'EnteredList' }, taskEvent({ ...a, seq: 2, status: blocked }))
  assert.equal(
    [rowsOf(held), rowsOf(held.and({ type: 'LeftList' }))],
    [
      ['c', 'b', 'a'],
      ['a', 'b', 'c'],
    ],
  )
  assert.equal(rowsOf(listed.and(connected, lists(a, c))), ['c', 'a'])
})

test('keys go round the list, and a plain one does nothing while the user types', () => {
  const pathOf = (key, isTyping) => shortcutOf(listed.model, key, isTyping)?.path
  assert.equal(
    ['n', 'j', 'k'].map((key) => pathOf(key, false)),
    ['/tasks/c', '/tasks/c', '/tasks/b'],
  )
  assert.equal([pathOf('n', true), pathOf('Alt+Shift+ArrowDown', true)], [undefined, '/tasks/c'])
})

test('the palette keeps only what was found for its present text', () => {
  const typed = listed.and(...['ol', 'old'].map((text) => ({ type: 'TypedQuery', text })))
  const found = (q, item) => answer('listTasks', pageOf([item]), ({ query }) => query.q === q)
  assert.equal(typed.and(found('old', a), found('ol', b)).model.found, [a])
})

test('a task that the user comes back to shows at once, and its panels share one stream', () => {
  const open = overview(running)
  const back = open.and(goTo('/tasks/other'), { type: 'AddressChanged', path: '/tasks/t/changes' })
  assert.equal([back.page.task.value, streamOf(back.model)], [running, streamOf(open.model)])
})

test('an address with no panel shows the one that was last used, but never starts a shell', () => {
  const stored = (text) => ({ type: 'StorageRead', key: 'baton.layout', text })
  const [{ text }] = visit('/tasks/t/preview', stored('')).cmds
  assert.equal(
    [
      shows(visit('/tasks/u', stored('')).page, 'timeline'),
      shows(visit('/tasks/u', stored(text)).page, 'preview'),
    ],
    [true, true],
  )
  assert.equal(visit('/tasks/t/terminal', stored('')).cmds, [])
})

test('the preview is polled one request at a time, and only while it shows', () => {
  const shown = visit('/tasks/t/preview', answer('getTask', running))
  assert.equal(shown.and(tick(1000)).routes, [])
  const known = shown.and(answer('getPreview', { state: 'stopped' }))
  assert.equal(
    [known.and(tick(1000)).routes, known.and(goTo('/tasks/t/timeline'), tick(1000)).routes],
    [['getPreview'], []],
  )
})

test('a title is changed once, and a blank one goes back to the description', () => {
  const saving = overview(
    completed,
    task('ClickedRename'),
    task('TypedTitle', { text: ' ' }),
    task('SubmittedTitle'),
  )
  assert.equal(
    [saving.request.body, saving.and(task('SubmittedTitle')).cmds],
    [{ title: null }, []],
  )
  assert.is(saving.and(answer('renameTask', completed)).page.titleDraft, null)
})

test('no tick is given to an agent that reported otherwise, or to a run with a warning', () => {
  const reported = (status) =>
    standingOf(aRecord({ outcome: 'finished', completionReport: { status, summary: '' } }))
  assert.equal(['complete', 'blocked', 'failed'].map(reported), ['finished', 'blocked', 'failed'])
  assert.is(badgeOf({ ...completed, workflow: { warning: 'The check was skipped.' } })[1], 'alert')
})

test("an editor's link keeps a folder's name whole", () => {
  assert.is(editorLink('vscode', '/a b/c#d?'), 'vscode://file/a%20b/c%23d%3F')
})

test.run()
