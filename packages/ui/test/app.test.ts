import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { streamOf, titleOf } from '../src/app/model.js'
import {
  aTask,
  completed,
  connected,
  overview,
  running,
  taskEvent,
  viewOf,
  visit,
} from './support/story.js'

const leader = { type: 'BecameLeader' }
const notifying = { type: 'NotifyingChanged', notifying: true }
const showing = (visible) => ({ type: 'VisibilityChanged', visible })
const signIn = (text) => [{ type: 'TypedToken', text }, { type: 'SubmittedToken' }]
const runs = [taskEvent(running), taskEvent(completed)]

test('a page loads its data only once its stream is open, and its task first', () => {
  const arrived = visit('/', { type: 'AddressChanged', path: '/tasks/t' })
  assert.equal(arrived.routes, [])
  assert.equal(streamOf(arrived.model), { token: 'token', pageKey: '/tasks/t', focus: 't' })
  assert.equal(
    arrived.and(connected).routes.filter((route) => route !== 'listTasks'),
    ['getTask', 'activity', 'conversation', 'phases', 'history', 'getTask', 'server'],
  )
})

test('each address leads to its page, and an unknown one to none', () => {
  const paths = [
    '/',
    '/new',
    '/tasks/t/changes/2',
    '/tasks/t/compare',
    '/tasks/t/changes/x',
    '/agents/a',
  ]
  assert.equal(
    paths.map((path) => visit(path).model.page.name),
    ['board', 'new-task', 'task', 'compare', 'missing', 'missing'],
  )
})

test('a message from a page that the user has left is dropped', () => {
  assert.equal(visit('/', viewOf('task')('ClickedCancel')).cmds, [])
})

test('signing in takes a token, or the whole address that holds one', () => {
  for (const text of [' abc ', 'http://localhost:1/#token=abc'])
    assert.equal(visit('/', signIn(text)).cmds, [
      { type: 'WriteStorage', key: 'baton.token', text: 'abc' },
    ])
})

test('a token that no header could carry is refused, and closes the stream', () => {
  const { model, cmds } = visit('/', signIn('two words'))
  assert.equal([model.connection, streamOf(model), cmds], ['refused', null, []])
})

test("the tab's title counts the tasks that need the user", () => {
  const blocked = taskEvent(aTask({ status: { type: 'waiting', reason: 'blocked' } }))
  assert.is(titleOf(visit('/', blocked, blocked).model), '(1) Baton')
  assert.is(titleOf(visit('/', blocked, taskEvent(running)).model), 'Baton')
  assert.is(titleOf(overview(running, blocked).model), '(1) The task · Baton')
})

test('one tab notifies, once, when a task stops working, and only if the user opted in', () => {
  assert.equal(visit('/', leader, notifying, runs).cmds, [
    { type: 'Notify', title: 'Completed', body: 'The task', path: '/tasks/t' },
  ])
  for (const steps of [
    [leader, runs],
    [notifying, runs],
    [leader, notifying, runs, runs[1]],
  ])
    assert.equal(visit('/', steps).cmds, [])
})

test('a task that the user cancelled brings no notification', () => {
  const cancelled = taskEvent(aTask({ status: { type: 'cancelled' } }))
  assert.equal(visit('/', leader, notifying, taskEvent(running), cancelled).cmds, [])
})

test('a hidden tab follows events only as the leader, and counts what ends until it is seen', () => {
  assert.is(streamOf(visit('/', showing(false)).model), null)
  const away = visit('/', leader, showing(false), runs)
  assert.ok(streamOf(away.model))
  assert.is(titleOf(away.model), '(1) Baton')
  assert.is(titleOf(away.and(showing(true)).model), 'Baton')
})

test.run()
