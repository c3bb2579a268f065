import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, connected, failed, focus, goTo, refuse, taskEvent } from './support/story.js'
import { chat, enter, inChat, type, withHandoffs } from './support/working.js'

const before = withHandoffs([{}, {}])
const rewoundTo = (handoffIndex, prompt, seq = 5) => ({
  ...before,
  seq,
  status: { type: 'waiting', reason: 'rewound', detail: '', until: null, permissionId: null },
  rewind: { handoffIndex, prompt, kept: 'abc' },
})
const rewind = (handoffIndex, prompt, seq) => [
  inChat('ClickedRewind', { handoffIndex }),
  answer('rewindTask', rewoundTo(handoffIndex, prompt, seq)),
]
const undo = [inChat('ClickedUndoRewind'), answer('undoRewind', { ...before, seq: 9 })]
const draftOf = ({ page }) => page.messageDraft

test('a rewind is asked for once, and a refusal leaves the draft', () => {
  const click = inChat('ClickedRewind', { handoffIndex: 1 })
  const asking = chat(before, type('Mine'), click)
  assert.equal([asking.request.body, asking.and(click).cmds], [{ handoffIndex: 1 }, []])
  const { page } = asking.and(refuse('rewindTask', 'Running'))
  assert.equal([page.action, page.messageDraft], [failed('rewindTask', 'Running'), 'Mine'])
})

test('the prompt returns to the message box above the draft, and only once', () => {
  const rewound = chat(before, type('Mine'), rewind(1, 'Second'))
  assert.equal([draftOf(rewound), rewound.cmds], ['Second\n\nMine', [focus('chat-draft')]])
  const reloaded = answer('getTask', rewoundTo(1, 'Second'))
  assert.is(draftOf(rewound.and(goTo('/'), goTo('/tasks/t/chat'), reloaded)), 'Second\n\nMine')
  assert.is(draftOf(rewound.and(type(''), connected, reloaded)), '')
})

test('an undo or another rewind takes the prompt away again, unless it was edited', () => {
  const rewound = chat(before, type('Mine'), rewind(1, 'Second'))
  assert.is(draftOf(rewound.and(undo)), 'Mine')
  assert.is(draftOf(rewound.and(rewind(0, 'First', 6))), 'First\n\nMine')
  assert.is(draftOf(rewound.and(type('Second try'), undo)), 'Second try')
})

test('a rewind from elsewhere brings its whole prompt, which the stream cuts short', () => {
  const told = chat(before, taskEvent(rewoundTo(1, 'Sec…')))
  assert.is(draftOf(told.and(answer('getTask', rewoundTo(1, 'Second')))), 'Second')
  assert.is(draftOf(chat(rewoundTo(1, 'Second'))), 'Second')
})

test('sending the prompt with the draft empties the box, in whatever order the news comes', () => {
  const goneOn = { ...before, seq: 7 }
  const sending = chat(before, type('Mine'), rewind(1, 'Second'), enter, taskEvent(goneOn))
  const replies = [answer('getTask', goneOn), answer('sendMessage', goneOn)]
  assert.equal(
    [replies, replies.toReversed()].map((it) => draftOf(sending.and(it))),
    ['', ''],
  )
})

test.run()
