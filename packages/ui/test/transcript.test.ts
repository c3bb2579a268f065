import { Message } from '@baton/shared'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { transcriptOf } from '../src/features/chat/transcript.js'
import { withHandoffs } from './support/working.js'

const at = (second) => new Date(second * 1000).toISOString()
const message = (second, kind, text, fields = {}) =>
  Message.decode({
    pane: 'conversation',
    role: 'agent',
    kind,
    text,
    seq: second,
    place: second,
    timestamp: at(second),
    ...fields,
  }).right
const event = (second, handoffIndex, content, type = 'text') => ({
  id: second,
  timestamp: at(second),
  handoffIndex,
  content,
  type,
  metadata: null,
})
const outline = (rows) =>
  rows.map((row) => {
    if (row.type !== 'handoff') return row.message?.text ?? row.block.content
    return row.rows ? { [row.record.agentName]: outline(row.rows) } : `# ${row.record.agentName}`
  })

const team = withHandoffs([
  { startedAt: at(2) },
  { agentName: 'reviewer', parentIndex: 0, startedAt: at(6) },
])
const messages = [
  message(1, 'message', 'Fix it', { deliveredTo: 0 }),
  message(4, 'reply', 'Asking', { handoffIndex: 0, since: at(2) }),
  message(5, 'prompt', 'Check it', { handoffIndex: 1 }),
  message(8, 'question', 'Which?', { handoffIndex: 1 }),
  message(9, 'answer', 'Both', { deliveredTo: 1 }),
  message(13, 'reply', 'Fixed', { handoffIndex: 0, since: at(11) }),
]

test('messages and activity are in order, each said once, with a callee nested in its place', () => {
  const events = [
    event(3, 0, 'Asking'),
    event(7, 1, 'Read a.js', 'tool_call'),
    event(10, 1, 'Fine'),
    event(12, 0, 'Fixed'),
  ]
  assert.equal(outline(transcriptOf(team, messages, events)), [
    'Fix it',
    '# developer',
    'Asking',
    { reviewer: ['Read a.js', 'Which?', 'Both', 'Fine'] },
    'Fixed',
  ])
})

test('a reply stands in for activity that is no longer loaded', () => {
  assert.equal(outline(transcriptOf(team, messages, [])), [
    'Fix it',
    '# developer',
    'Asking',
    { reviewer: ['Which?', 'Both'] },
    'Fixed',
  ])
})

test('a message that joined a turn shows where the agent got it', () => {
  const steer = message(3, 'message', 'Not that', { deliveredTo: 0, steers: true })
  const events = [event(4, 0, 'Before'), event(5, 0, 'Not that', 'user'), event(6, 0, 'After')]
  assert.equal(outline(transcriptOf(team, [steer], events)), [
    '# developer',
    'Before',
    'Not that',
    'After',
  ])
})

test("the setup's output, and that of a turn which ended with no reply, are there too", () => {
  const events = [event(1, null, 'npm ci', 'tool_call'), event(3, 0, 'Out of ink', 'error')]
  assert.equal(outline(transcriptOf(team, [], events)), ['npm ci', '# developer', 'Out of ink'])
})

test.run()
