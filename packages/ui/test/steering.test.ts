import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, failed, focus, goTo, refuse, taskEvent } from './support/story.js'
import {
  chat,
  enter,
  escape,
  inChat,
  replied,
  type,
  withHandoffs,
  working,
} from './support/working.js'

const timingOf = ({ request: { body } }) => [body.when, body.handoffIndex]
const sent = (task, ...steps) => timingOf(chat(task, type('No'), ...steps))

test('a message joins the running turn, unless it is for later or the program cannot take it', () => {
  assert.equal(sent(working, enter), ['now', 0])
  assert.equal(sent(working, inChat('SubmittedMessage', { later: true })), [
    'after_turn',
    undefined,
  ])
  const script = withHandoffs([{ state: 'running', agentName: 'script', provider: 'command' }])
  assert.equal(sent(script, enter), ['after_turn', undefined])
  assert.equal(sent(replied, enter), ['after_turn', undefined])
})

test('a message goes to the running agent and not its caller, or to the one that was picked', () => {
  const team = withHandoffs([{ state: 'waiting' }, { state: 'running' }, { state: 'running' }])
  const pick = inChat('ChoseSteered', { handoffIndex: 2 })
  assert.equal(sent(team, enter), ['now', 1])
  assert.equal(sent(team, pick, enter), ['now', 2])
  const oneLeft = { ...team, seq: 2, openHandoffs: team.openHandoffs.slice(0, 2) }
  assert.equal(sent(team, pick, taskEvent(oneLeft), enter), ['now', 1])
})

const queuing = (text, seq = 2) => ({
  ...working,
  seq,
  pendingMessages: [{ seq: 7, text, steers: null }],
})
const editing = chat(
  queuing('Cut sh…'),
  inChat('ClickedEditQueued', { seq: 7 }),
  answer('getTask', queuing('Cut short')),
)
const edited = editing.and(inChat('TypedQueued', { text: 'Better' }))

test('a waiting message is edited in its whole text, and saved by its number', () => {
  assert.equal(
    [editing.page.editing.text.value, editing.cmds],
    ['Cut short', [focus('queued-edit')]],
  )
  const saving = edited.and(inChat('SavedQueued'))
  assert.equal(saving.request, { params: { id: 't', seq: '7' }, body: { text: 'Better' } })
  assert.is(saving.and(answer('editMessage', queuing('Better', 3))).page.editing, null)
})

test('an edit that comes too late is kept, and can join the draft', () => {
  const late = edited.and(inChat('SavedQueued'), refuse('editMessage', 'Delivered'))
  assert.equal(late.page.action, failed('editMessage', 'Delivered'))
  const { page } = late.and(
    goTo('/'),
    goTo('/tasks/t/chat'),
    answer('getTask', working),
    type('Draft'),
    inChat('MovedEditToBox'),
  )
  assert.equal([page.messageDraft, page.editing], ['Draft\n\nBetter', null])
})

test('one waiting message is taken back', () => {
  const { routes, request } = chat(queuing('No'), inChat('ClickedWithdraw', { seq: 7 }))
  assert.equal([routes, request.params.seq], [['withdrawMessage'], '7'])
})

test('Esc interrupts once, even while a message is being sent, and keeps the draft', () => {
  const interrupting = chat(working, type('No'), enter, escape)
  assert.equal([interrupting.routes, interrupting.page.messageDraft], [['interruptTask'], 'No'])
  assert.equal(interrupting.and(escape).cmds, [])
  const { page } = interrupting.and(refuse('interruptTask', 'Over'))
  assert.equal(page.interrupt.action, failed('interruptTask', 'Over'))
})

test('Esc interrupts a turn that waits for a permission, and does nothing between turns', () => {
  const turns = [{ startedAt: '2030-01-01T00:00:00.000Z' }]
  assert.equal(chat(withHandoffs([{ state: 'waiting', turns }]), escape).routes, ['interruptTask'])
  assert.equal(chat(replied, escape).cmds, [])
})

test('an Esc that closes the menu or an edit interrupts nothing', () => {
  for (const open of [chat(working, type('/')), editing]) {
    const { page, routes, and } = open.and(escape)
    assert.equal([page.menu, page.editing, routes], [null, null, []])
    assert.equal(and(escape).routes, ['interruptTask'])
  }
})

test('pasted pictures get names of their own, and the message waits until they are attached', () => {
  const paste = inChat('AddedMessageFiles', { files: [{ name: 'image.png' }] })
  const pasted = chat(replied, type('See'), paste, paste)
  assert.equal(pasted.page.messageFiles, ['image.png', 'image-2.png'])
  const early = pasted.and(enter)
  assert.equal([early.cmds, early.page.action.type], [[], 'failed'])
  const uploaded = { type: 'Uploaded', taskId: 't', failures: [] }
  assert.equal(early.and(uploaded, enter).cmds, [])
  const { page } = early.and(uploaded, uploaded, enter, answer('sendMessage', working))
  assert.equal([page.messageDraft, page.messageFiles], ['', []])
})

test.run()
