import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { transcript } from '../src/tasks/transcript.js'

/** The lines for some events, each `[type, content, metadata, handoffIndex]`. */
const shown = (events, full = false) => {
  let screen = ''
  const { add, endLine } = transcript({ write: (text) => (screen += text), full })
  for (const [type, content, metadata, handoffIndex = null] of events)
    add({ type: 'activity', event: { type, content, metadata, handoffIndex } })
  endLine()
  return screen.split('\n').slice(0, -1)
}

const piece = (content, message = 'm', handoffIndex) => ['text', content, { message }, handoffIndex]

test('the pieces of a message are joined, and each line of it is indented', () => {
  assert.equal(
    shown([
      piece('I wi'),
      piece('ll look.\n'),
      piece('→ Fake'),
      piece('\nEnd'),
      piece('Next', 'n'),
    ]),
    ['  I will look.', '  → Fake', '  End', '  Next'],
  )
})

test('agents that speak at once are kept apart', () => {
  assert.equal(shown([piece('One', 'a', 1), piece('Two', 'b', 2), piece('more', 'a', 1)]), [
    '… index 1 goes on',
    '  One',
    '… index 2 goes on',
    '  Two',
    '… index 1 goes on',
    '  more',
  ])
})

const work = [
  ['thinking', 'Hm, ', { message: 't' }],
  ['thinking', 'where?', { message: 't' }],
  ['tool_call', 'Read a.ts', { tool: 'Read', callId: 'r', parentCallId: 'task' }],
  ['tool_result', 'All of a.ts', { callId: 'r', failed: false, parentCallId: 'task' }],
  [
    'tool_call',
    'Edit a.ts',
    { patch: '--- a/a.ts\n+++ b/a.ts\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n' },
  ],
  ['tool_call', 'Bash npm test\necho', { tool: 'Bash', callId: 'b' }],
  ['tool_result', '1\n2\n3\n4\n5\n6\n', { callId: 'b', failed: true, exitCode: 2 }],
  ['todo', '', { todos: [{ title: 'Fix', state: 'in_progress' }] }],
  ['usage', 'The context is 10% full.', { context: { used: 1, size: 10 } }],
  ['usage', 'The context is 90% full.', { context: { used: 9, size: 10 } }],
  ['progress', 'newer_kind', { unknown: true }],
  ['progress', 'Not trusted.', { notice: true }],
]

test('work is shown in short: edits, the end of a command, and only a context that is nearly full', () => {
  assert.equal(shown(work), [
    '  (thinking)',
    '      • Read a.ts',
    '  • Edit a.ts',
    '    -old',
    '    +new',
    '  • Bash npm test …',
    ...['… 1 more line', 2, 3, 4, 5, 6, '(exit code 2)'].map((line) => `    ${line}`),
    '  [>] Fix',
    '  The context is 90% full.',
    '  Note: Not trusted.',
  ])
})

test('in full, nothing is left out', () => {
  const text = shown(work, true).join('\n')
  for (const part of [
    'Hm, where?',
    'All of a.ts',
    ' same',
    'echo',
    ' 1\n',
    '10% full',
    'newer_kind',
  ])
    assert.match(text, part)
})

test('no kind of activity can send a control character to the terminal', () => {
  const bad = 'a\u001b[2J\u009b\r\u0007b'
  const details = { patch: `+${bad}`, failed: true, todos: [{ title: bad, state: '' }] }
  const types = ['text', 'thinking', 'tool_call', 'tool_result', 'todo', 'user', 'error', 'newer']
  const text = shown(
    types.map((type) => [type, bad, details]),
    true,
  ).join('')
  assert.is(text.split('[2J').length - 1, types.length + 1)
  assert.not.match(text, /\p{Cc}/u)
})

test.run()
