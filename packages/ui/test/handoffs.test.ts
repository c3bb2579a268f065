import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  completed,
  connected,
  focus,
  historyEvent,
  overview,
  pageOf,
  refuse,
  running,
  streamed,
  taskEvent,
  viewOf,
} from './support/story.js'

const timeline = viewOf('task')
const activity = viewOf('task')
const line = (id, handoffIndex = 0) => ({ id, handoffIndex, phaseIndex: null })
const idsOf = ({ page }) => page.activity.events.map(({ id }) => id)
const started = (seq) => historyEvent(seq, 'agent_handoff_started', { handoffIndex: '0' })

test('expanding an event asks for nothing, and a live update keeps it open', () => {
  const toggle = timeline('ToggleEventExpanded', { seq: 3 })
  const opened = overview(running, toggle)
  assert.equal(opened.cmds, [])
  assert.equal([...opened.and(taskEvent(completed), connected).page.expandedEvents], [3])
  assert.equal([...opened.and(toggle).page.expandedEvents], [])
})

test('the history loads page by page, and holds each event once, in order', () => {
  const first = overview(
    running,
    streamed('history', started(3)),
    answer('history', pageOf([started(1)], '1')),
  )
  assert.is(first.request.query.cursor, '1')
  const { page, cmds } = first.and(answer('history', pageOf([started(2), started(3)])))
  assert.equal([page.history.map(({ seq }) => seq), cmds], [[1, 2, 3], []])
})

test('a link to a handoff opens its row, even one that was too old to be drawn', () => {
  const later = Array.from({ length: 400 }, (_, at) => historyEvent(at + 2, 'message_sent'))
  const { page, cmds } = overview(
    running,
    answer('history', pageOf([started(1), ...later])),
    timeline('ClickedHandoffLink', { handoffIndex: 0 }),
  )
  assert.equal([[...page.expandedEvents], page.historyShown, cmds], [[1], 401, [focus('event-1')]])
})

test('a history or an activity that does not load says why', () => {
  const { page } = overview(running, refuse('history', 'One'), refuse('activity', 'Two'))
  assert.equal([page.historyStatus.detail, page.activity.status.detail], ['One', 'Two'])
})

test('live activity stays bounded, and offers what it has dropped', () => {
  const busy = overview(
    running,
    Array.from({ length: 800 }, (_, id) => streamed('activity', line(id))),
  )
  const { events, hasEarlier } = busy.page.activity
  assert.equal([events.length, events.at(-1).id, hasEarlier], [500, 799, true])
  assert.is(busy.and(activity('ClickedEarlierActivity')).request.query.cursor, '300')
})

test('after a reconnection, old activity is not joined to the new across a gap', () => {
  const before = overview(running, answer('activity', pageOf([line(1)])), connected)
  assert.equal(idsOf(before.and(answer('activity', pageOf([line(9), line(8)], '8')))), [8, 9])
})

test.run()
