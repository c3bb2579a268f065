import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  historyEvent,
  overview,
  pageOf,
  refuse,
  running,
  streamed,
  viewOf,
  visit,
} from './support/story.js'

const phases = viewOf('task')
const event = (id, metadata) => ({ id, phaseIndex: 0, handoffIndex: null, metadata })
const events = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => event(from + at))
const phase = (fields) => ({
  phaseIndex: 0,
  status: 'running',
  events: [],
  eventCount: 0,
  lastEventId: 0,
  todos: [],
  ...fields,
})
const withPhases = (...items) => overview(running, answer('phases', pageOf(items)))
const live = (list) => list.map((it) => streamed('activity', it))
const countsOf = ({
  page: {
    phases: [first],
  },
}) => [first.events.length, first.eventCount]
const ofPhase = ({ query }) => query.phaseIndex === 0

test('a phase counts each live event once, and lists 50 until the user asks for more', () => {
  const full = withPhases(phase()).and(live(events(1, 60)), live([event(60)]))
  assert.equal(countsOf(full), [50, 60])
  const asked = full.and(phases('ClickedMoreEvents', { phaseIndex: 0 }))
  assert.is(asked.request.query.cursor, '50')
  assert.equal(
    countsOf(asked.and(answer('activity', pageOf(events(51, 60)), ofPhase), live([event(61)]))),
    [61, 61],
  )
})

test("an older copy of a phase brings its status, and does not undo the page's count", () => {
  const ended = withPhases(phase()).and(
    live(events(1, 3)),
    streamed('phase', phase({ status: 'completed' })),
  )
  assert.equal([countsOf(ended), ended.page.phases[0].status], [[3, 3], 'completed'])
})

test('opening an event that was cut loads it in full, and says why if it cannot', () => {
  const opened = withPhases(phase()).and(
    answer('activity', pageOf([])),
    phases('ToggledPhaseEvent', { event: event(7, { cut: true }) }),
  )
  assert.equal(opened.request.query, { phaseIndex: 0, cursor: '6', limit: 1 })
  const { page } = opened.and(refuse('activity', 'No'))
  assert.equal([page.phasesFailure, page.activity.status.type], ['No', 'loaded'])
})

test('a stop reloads the phases from the first open one, and a start loads the graph', () => {
  const run = withPhases(phase({ status: 'completed' }), phase({ phaseIndex: 1 }))
  assert.equal(
    run.and(streamed('history', historyEvent(9, 'status_changed', { to: 'cancelled' }))).request
      .query,
    { cursor: '1' },
  )
  assert.equal(run.and(streamed('history', historyEvent(9, 'workflow_started'))).routes, [
    'getTask',
  ])
})

test('all phases expand and collapse together', () => {
  const all = withPhases(phase(), phase({ phaseIndex: 1 })).and(phases('ClickedExpandAll'))
  assert.equal([...all.page.expandedPhases], [0, 1])
  assert.is(all.and(phases('ClickedCollapseAll')).page.expandedPhases.size, 0)
})

test('the catalog ignores the slow list of the repository that was chosen before', () => {
  const chosen = visit(
    '/workflows',
    viewOf('workflows')('ChoseRepo', { repo: '/b' }),
    answer('listWorkflows', pageOf(['a'])),
  )
  assert.is(chosen.page.catalog.type, 'loading')
  assert.equal(chosen.and(answer('listWorkflows', pageOf(['b']))).page.catalog.value.items, ['b'])
})

test.run()
