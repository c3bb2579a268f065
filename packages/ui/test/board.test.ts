import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  aTask,
  completed,
  failed,
  navigate,
  pageOf,
  refuse,
  running,
  streamed,
  taskEvent,
  viewOf,
  visit,
} from './support/story.js'

const board = viewOf('board')
const column = (lane, items, { q = '', next } = {}) =>
  answer('listTasks', pageOf(items, next), ({ query }) => query.lane === lane && query.q === q)
const idsIn = ({ page }, lane) => page.columns[lane].value.items.map(({ id }) => id)

test('a slow list does not put a task back in the column that it has left', () => {
  const raced = visit(
    '/',
    taskEvent(completed),
    column('working', [running]),
    column('finished', []),
  )
  assert.equal([idsIn(raced, 'working'), idsIn(raced, 'finished')], [[], ['t']])
})

test('an event that is older than the list moves nothing, and a deletion removes the card', () => {
  const listed = visit(
    '/',
    column('working', []),
    column('finished', [completed]),
    taskEvent(running),
  )
  assert.equal([idsIn(listed, 'working'), idsIn(listed, 'finished')], [[], ['t']])
  assert.equal(idsIn(listed.and(streamed('deleted')), 'finished'), [])
})

test('a search ignores the lists from before it, and live tasks that lack one of its words', () => {
  const q = 'TASK the'
  const searching = visit(
    '/',
    board('TypedSearch', { text: q }),
    column('working', [], { q }),
    column('working', [{ ...running, id: 'old' }]),
  )
  assert.equal(
    idsIn(
      searching.and(
        taskEvent(running),
        taskEvent({ ...running, id: 'other', title: 'A task', description: 'A task' }),
      ),
      'working',
    ),
    ['t'],
  )
})

test('a card keeps its place while it stays in its column', () => {
  const listed = visit('/', column('working', [{ ...running, id: 'first' }, running]))
  const busier = taskEvent({ ...running, seq: 4, updatedAt: '2031-01-01T00:00:00.000Z' })
  assert.equal(idsIn(listed.and(busier), 'working'), ['first', 't'])
})

test('more of a column is added once, even after a double click', () => {
  const more = board('ClickedMore', { lane: 'finished' })
  const asked = visit('/', column('finished', [completed], { next: 'c' }), more, more)
  assert.is(asked.request.query.cursor, 'c')
  const second = column('finished', [{ ...completed, id: 'u' }])
  assert.equal(idsIn(asked.and(second, second), 'finished'), ['t', 'u'])
})

test('a new chat is made once and opens, or says why not', () => {
  const twice = visit('/', board('ClickedNewChat'), board('ClickedNewChat'))
  assert.equal(twice.cmds, [])
  assert.equal(twice.and(answer('createTask', aTask())).cmds, [navigate('/tasks/t/chat')])
  assert.equal(twice.and(refuse('createTask', 'No')).page.action, failed('createTask', 'No'))
})

test.run()
