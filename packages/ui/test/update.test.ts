import { toSummary } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { begin, finish, start, story } from '@baton/testkit/story'
import { readBudget, blankBudget } from '../src/app/budget-form.js'
import { streamOf, titleOf } from '../src/app/subscriptions.js'
import { init, update } from '../src/app/update.js'

const running = story(start('lead'), begin)
const finished = story(start('lead'), finish('The end'))

/** Sends messages to a page, and gives the model and the last message's commands. */
const visit = (path, ...msgs) => {
  const first = init({ path, token: 'token', visible: true, nowMs: 0 })
  const [model, cmds] = msgs.reduce(([so], msg) => update(so, msg), [first, []])
  return { model, page: model.page.model, cmds }
}

const connected = { type: 'ConnectionChanged', connection: { type: 'open' } }
const params = { id: 't' }
const replied = (route, result, request = { params }) => ({
  type: 'Replied',
  route,
  request,
  result,
})
const loadedTask = ({ task }) => replied('getTask', E.right(task))
const streamed = (kind, data) => ({ type: 'Streamed', event: { id: 1, taskId: 't', kind, data } })
const summaryOf = ({ state }) => streamed('task', toSummary(state))
const recordOf = ({ chain, state }) =>
  streamed('handoff', { handoffIndex: 0, record: chain[0], seq: state.seq })
const onTask = (msg) => ({ type: 'Task', msg })
const typeReply = (text) => onTask({ type: 'Typed', field: 'reply', text })

test('a page loads its data only once its stream is open', () => {
  assert.equal(streamOf(visit('/tasks/t').model), { token: 'token', path: '/tasks/t', focus: 't' })
  const routes = visit('/tasks/t', connected).cmds.map(({ route }) => route)
  assert.equal(routes, [
    'server',
    'listTasks',
    'listTasks',
    'getTask',
    'history',
    'phases',
    'activity',
  ])
})

test('expanding an event asks for nothing, and a live update keeps it open', () => {
  const opened = [connected, loadedTask(running), onTask({ type: 'ToggleEventExpanded', seq: 3 })]
  assert.equal(visit('/tasks/t', ...opened).cmds, [])
  assert.equal(
    [...visit('/tasks/t', ...opened, recordOf(finished), connected).page.expandedEvents],
    [3],
  )
  assert.equal([...visit('/tasks/t', ...opened, opened[2]).page.expandedEvents], [])
})

test('in whatever order replies and events arrive, the newest state shows', () => {
  const events = [recordOf(finished), summaryOf(finished)]
  for (const msgs of [
    [...events, loadedTask(running)],
    [loadedTask(running), ...events, replied('startTask', E.right(running.task))],
    [loadedTask(finished), recordOf(running), summaryOf(running)],
    [loadedTask(running), connected, events[1], loadedTask(finished)],
  ])
    assert.equal(visit('/tasks/t', connected, ...msgs).page.task.value, finished.task)
})

test('a late reply about another task is ignored', () => {
  assert.is(visit('/tasks/other', connected, loadedTask(running)).page.task.type, 'loading')
})

test('a reply is sent once, outlasts a failure, and keeps what was typed meanwhile', () => {
  const submit = onTask({ type: 'SubmittedReply' })
  const sent = [connected, loadedTask(running), typeReply('Hello'), submit]
  const request = { params, body: { text: 'Hello', agentName: 'lead' } }
  assert.equal(visit('/tasks/t', ...sent).cmds, [{ type: 'Call', route: 'sendMessage', request }])
  assert.equal(visit('/tasks/t', ...sent, submit).cmds, [])
  const failed = visit(
    '/tasks/t',
    ...sent,
    replied('sendMessage', E.left({ detail: 'No' }), request),
  ).page
  assert.equal([failed.reply, failed.action.detail], ['Hello', 'No'])
  const accepted = replied('sendMessage', E.right(running.task), request)
  assert.is(visit('/tasks/t', ...sent, typeReply('Hello again'), accepted).page.reply, ' again')
})

test('live activity stays bounded, and offers what it has dropped', () => {
  const lines = Array.from({ length: 500 }, (_, id) =>
    streamed('activity', { id, handoffIndex: 0 }),
  )
  const { events, hasEarlier } = visit('/tasks/t', ...lines).page.activity
  assert.equal([events.length, events.at(-1).id, hasEarlier], [200, 499, true])
})

test('a slow list does not put a task back in the column that it has left', () => {
  const list = (lane, items) =>
    replied('listTasks', E.right({ items, next: null }), { query: { lane, q: '' } })
  const { columns } = visit(
    '/',
    connected,
    summaryOf(finished),
    list('working', [toSummary(running.state)]),
    list('finished', []),
  ).page
  assert.equal([columns.working.value.items.length, columns.finished.value.items.length], [0, 1])
})

test("the tab's title counts the tasks that need the user", () => {
  const blocked = streamed('task', {
    ...toSummary(running.state),
    status: { type: 'waiting', reason: 'blocked' },
  })
  assert.is(titleOf(visit('/', blocked, blocked).model), '(1) Baton')
  assert.is(titleOf(visit('/', blocked, summaryOf(running)).model), 'Baton')
})

test('a reload that gets no answer leaves the page following the stream', () => {
  const lost = replied('getTask', E.left({ status: 0, detail: 'No answer' }))
  const msgs = [
    connected,
    loadedTask(running),
    connected,
    recordOf(finished),
    lost,
    summaryOf(finished),
  ]
  assert.equal(visit('/tasks/t', ...msgs).page.task.value, finished.task)
})

test('one tab notifies, once, when a task stops working, and only if the user opted in', () => {
  const [lookout, on] = [{ type: 'BecameLookout' }, { type: 'NotifyingChanged', notifying: true }]
  const run = [summaryOf(running), summaryOf(finished)]
  assert.equal(visit('/', lookout, on, ...run).cmds, [
    { type: 'Notify', title: 'Completed', body: 'The task', path: '/tasks/t' },
  ])
  for (const msgs of [
    [lookout, ...run],
    [on, ...run],
    [lookout, on, ...run, run[1]],
  ])
    assert.equal(visit('/', ...msgs).cmds, [])
})

test('a hidden tab follows events only as the lookout, and counts what ends until it is seen', () => {
  const showing = (visible) => ({ type: 'VisibilityChanged', visible })
  assert.is(streamOf(visit('/', showing(false)).model), null)
  const away = [{ type: 'BecameLookout' }, showing(false), summaryOf(running), summaryOf(finished)]
  assert.ok(streamOf(visit('/', ...away).model))
  assert.equal(
    [titleOf(visit('/', ...away).model), titleOf(visit('/', ...away, showing(true)).model)],
    ['(1) Baton', 'Baton'],
  )
})

test('a budget reads as people type it', () => {
  const typed = { maxHandoffs: '', maxTokens: '1,500,000', maxCostUsd: '$2,50', maxMinutes: ' 0.5' }
  assert.equal(
    readBudget(typed),
    E.right({ maxHandoffs: null, maxTokens: 1_500_000, maxCostUsd: 2.5, maxMinutes: 0.5 }),
  )
  assert.equal(
    readBudget({ ...blankBudget, maxTokens: 'lots' }),
    E.left('Tokens must be a number, not "lots".'),
  )
})

test.run()
