import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  completed,
  connected,
  failed,
  goTo,
  navigate,
  overview,
  refuse,
  running,
  streamed,
  taskEvent,
  viewOf,
  visit,
} from './support/story.js'

const tasks = viewOf('task')
const record = { agentName: 'lead', output: 'The end' }
const handoffEvent = (seq, output) =>
  streamed('handoff', { handoffIndex: 0, seq, record: { ...record, output } })

test('in whatever order replies and events arrive, the newest state shows', () => {
  const cancel = viewOf('task')('ClickedCancel')
  for (const steps of [
    [taskEvent(completed), answer('getTask', running)],
    [answer('getTask', running), cancel, taskEvent(completed), answer('cancelTask', running)],
    [answer('getTask', completed), handoffEvent(3, 'Old'), taskEvent(running)],
    [answer('getTask', running), connected, taskEvent(running), answer('getTask', completed)],
  ])
    assert.equal(visit('/tasks/t', steps).page.task.value, completed)
})

test("a handoff's event adds its record, and a later one replaces it", () => {
  const early = visit('/tasks/t', handoffEvent(4, ''), answer('getTask', running))
  assert.equal(early.and(handoffEvent(5, 'The end')).page.task.value.agentChain, [record])
})

test("an event's short description does not replace the whole one", () => {
  const { page } = overview(running, taskEvent({ ...completed, description: 'The…' }))
  assert.equal(page.task.value, completed)
})

test('late replies and events about another task are ignored', () => {
  const moved = visit('/tasks/t', goTo('/tasks/other'), answer('getTask', running))
  assert.is(moved.page.task.type, 'loading')
  assert.equal(overview(running, taskEvent({ ...completed, id: 'other' })).page.task.value, running)
})

test('a reload that gets no answer leaves the page following the stream', () => {
  const lost = overview(
    running,
    connected,
    handoffEvent(4, 'The end'),
    refuse('getTask', 'No answer', { status: 0 }),
  )
  assert.equal(lost.and(taskEvent(completed)).page.task.value, {
    ...completed,
    agentChain: [record],
  })
})

test('a task that is missing, or is deleted elsewhere, says so', () => {
  assert.is(visit('/tasks/t', refuse('getTask', 'No such task')).page.task.detail, 'No such task')
  assert.is(overview(running, streamed('deleted')).page.task.detail, 'This task has been deleted.')
})

test('deleting asks first, happens once, and leads to the board', () => {
  const asked = overview(completed, tasks('ToggledDelete'))
  assert.equal([asked.page.confirmingDelete, asked.cmds], [true, []])
  const confirmed = asked.and(tasks('ConfirmedDelete'))
  assert.equal(confirmed.routes, ['deleteTask'])
  assert.equal(confirmed.and(tasks('ConfirmedDelete')).cmds, [])
  assert.equal(confirmed.and(answer('deleteTask', { detail: 'Its files are kept.' })).cmds, [
    { type: 'Announce', text: 'The task is deleted. Its files are kept.' },
    navigate('/'),
  ])
})

test('a refused deletion stays on the page and says why', () => {
  const { page, cmds } = overview(completed, tasks('ConfirmedDelete'), refuse('deleteTask', 'Busy'))
  assert.equal([page.action, cmds], [failed('deleteTask', 'Busy'), []])
})

test.run()
