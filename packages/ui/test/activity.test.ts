import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { bubblesOf } from '../src/features/chat/bubbles.js'
import { toBlocks } from '../src/features/handoffs/blocks.js'
import { overview, running, streamed } from './support/story.js'
import { withHandoffs } from './support/working.js'

const at = (second) => new Date(Date.UTC(2030, 0, 1, 0, 0, second)).toISOString()
/** An event's id is also the second at which it happened. */
const event = (id, type, content, metadata = {}, handoffIndex = 0) => ({
  id,
  type,
  content,
  metadata,
  handoffIndex,
  timestamp: at(id),
})
const outline = (blocks) =>
  blocks.map(({ content, result, children }) =>
    [content, result?.content, ...outline(children)].filter(Boolean),
  )
const todos = (state) => ({ todos: [{ title: 'Paint', state }] })

test('a result goes with its call, a sub-agent under its call, and the pieces of a thought together', () => {
  const inner = { parentCallId: 'a' }
  const blocks = toBlocks([
    event(1, 'thinking', 'Hm', { message: 'm' }),
    event(2, 'thinking', 'm.', { message: 'm' }),
    event(3, 'tool_call', 'Agent', { callId: 'a' }),
    event(4, 'tool_call', 'Bash', { callId: 'b' }),
    event(5, 'todo', 'old', { ...inner, ...todos('pending') }),
    event(6, 'tool_call', 'Read', { ...inner, callId: 'c' }),
    event(7, 'tool_result', 'other handoff', { callId: 'b' }, 1),
    event(8, 'tool_result', 'read', { ...inner, callId: 'c' }),
    event(9, 'todo', 'new', { ...inner, ...todos('completed') }),
    event(10, 'tool_result', 'ran', { callId: 'b', exitCode: 0 }),
    event(11, 'usage', 'Full', { context: { used: 1, size: 2 } }),
    event(12, 'todo', 'Paint', todos('pending')),
  ])
  assert.equal(outline(blocks), [
    ['Hmm.'],
    ['Agent', ['Read', 'read'], ['new']],
    ['Bash', 'ran'],
    ['other handoff'],
  ])
})

test('an event with details of the wrong shape, or whose call is not loaded, still shows', () => {
  const odd = [
    event(1, 'todo', 'Odd', { todos: 3 }),
    event(2, 'text', 'Orphan', { parentCallId: 'x' }),
  ]
  assert.equal(outline(toBlocks(odd)), [['Odd'], ['Orphan']])
})

test('the latest to-do list and context outlast the events that the page drops', () => {
  const { activity } = overview(
    running,
    [
      event(1, 'todo', '', todos('pending')),
      event(2, 'usage', '', { context: { used: 1, size: 2 } }),
      event(3, 'todo', '', todos('completed')),
      ...Array.from({ length: 600 }, (_, n) => event(4 + n, 'text', 'line')),
    ].map((it) => streamed('activity', it)),
  ).page
  assert.equal([activity.readings.map(({ id }) => id), activity.events[0].id], [[2, 3], 104])
})

const message = (second, kind, text, fields) => ({
  pane: 'conversation',
  seq: second,
  place: second,
  timestamp: at(second),
  kind,
  text,
  handoffIndex: null,
  deliveredTo: null,
  to: null,
  since: null,
  ...fields,
})
const turn = (from, to) => ({
  startedAt: at(from),
  turns: [{ startedAt: at(from), endedAt: to ? at(to) : null }],
})
const told = (bubbles) =>
  bubbles.map(({ text, steps, mark, rewound }) =>
    [...steps.map(({ content }) => content), text, mark, rewound && 'rewound']
      .filter(Boolean)
      .join(' '),
  )

test('a message that joined a turn stands between its steps, and one that missed it says so', () => {
  const followUps = [{ at: at(5), reason: 'steer', input: 'Turn' }]
  const task = withHandoffs([
    { ...turn(2, 8), followUps },
    { ...turn(9), state: 'running' },
  ])
  const messages = [
    message(1, 'message', 'Go', { deliveredTo: 0 }),
    message(4, 'message', 'Turn', { deliveredTo: 0, steers: true }),
    message(7, 'message', 'Late', { deliveredTo: 1, steers: true, place: 9 }),
    message(8, 'reply', 'Done', { handoffIndex: 0, since: at(2) }),
    message(10, 'message', 'Waits', { queued: true }),
  ]
  const activity = [
    event(3, 'tool_call', 'Read'),
    event(5, 'user', 'Turn'),
    event(6, 'tool_call', 'Edit'),
  ]
  assert.equal(told(bubblesOf(messages, task, activity)), [
    'Go opening',
    'Read',
    'Turn joined',
    'Edit Done',
    'Late opening',
    'live',
  ])
})

test('a message that was sent now, but began the next turn, does not count as having joined', () => {
  const turns = [...turn(2, 5).turns, ...turn(6, 9).turns]
  const followUps = [{ at: at(5), reason: 'steer', input: 'Turn' }]
  const task = withHandoffs([{ startedAt: at(2), turns, followUps }])
  const missed = message(4, 'message', 'Turn', { deliveredTo: 0, steers: true })
  assert.equal(told(bubblesOf([missed], task, [])), ['Turn late'])
})

test('an interrupted turn shows its steps though it never replied, and a rewound one is marked', () => {
  const task = withHandoffs([
    { ...turn(2, 4), interrupted: true },
    { ...turn(6, 9), rewound: true },
    turn(11, 12),
  ])
  const messages = [
    message(1, 'message', 'Go', { deliveredTo: 0 }),
    message(5, 'message', 'Again', { deliveredTo: 1 }),
    message(7, 'answer', 'Blue'),
    message(10, 'message', 'Anew', { deliveredTo: 2 }),
  ]
  assert.equal(told(bubblesOf(messages, task, [event(3, 'tool_call', 'Bash')])), [
    'Go opening',
    'Bash interrupted',
    'Again opening rewound',
    'Blue rewound',
    'Anew opening',
  ])
})

test('the steps of a turn that was cut short stay when its handoff goes on', () => {
  const turns = [...turn(2, 4).turns, ...turn(6).turns]
  const task = withHandoffs([{ startedAt: at(2), turns, state: 'running' }])
  const activity = [event(3, 'tool_call', 'Write'), event(7, 'tool_call', 'Read')]
  const reply = message(8, 'reply', 'Done', { handoffIndex: 0, since: at(6) })
  assert.equal(told(bubblesOf([], task, activity)), ['Write Read live'])
  assert.equal(told(bubblesOf([reply], task, activity)), ['Write Read Done'])
})

test.run()
