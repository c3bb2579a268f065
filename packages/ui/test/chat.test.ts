import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  aTask,
  failed,
  focus,
  goTo,
  navigate,
  refuse,
  running,
  taskEvent,
  viewOf,
  visit,
} from './support/story.js'

const composer = viewOf('task')
const type = (text) => composer('TypedMessage', { text })
const submit = composer('SubmittedMessage', { later: false })
const newConversation = viewOf('task')('ClickedNewConversation')
const conversation = (seq, messages = []) =>
  answer('conversation', { seq, messages, workflowStatus: 'running' })
const chat = (task, ...steps) =>
  visit('/tasks/t/chat', answer('getTask', task), conversation(task.seq), steps)
const changed = (seq) => taskEvent({ ...running, seq })

test('a message is sent once, outlasts a failure, and keeps what was typed meanwhile', () => {
  const sending = chat(running, type('Hello'), submit)
  assert.equal(sending.request.body, {
    text: 'Hello',
    agentName: null,
    expand: true,
    when: 'after_turn',
  })
  assert.equal(sending.and(submit).cmds, [])
  const { page } = sending.and(refuse('sendMessage', 'No'))
  assert.equal([page.messageDraft, page.action], ['Hello', failed('sendMessage', 'No')])
  assert.is(
    sending.and(type('Hello again'), answer('sendMessage', running)).page.messageDraft,
    ' again',
  )
})

test('a blank message is not sent', () => {
  assert.equal(chat(running, type(' \n'), submit).cmds, [])
})

test('a draft outlasts a visit elsewhere, and goes if it is delivered meanwhile', () => {
  const away = [goTo('/'), goTo('/tasks/t/chat')]
  assert.is(chat(running, type('Hello'), away).page.messageDraft, 'Hello')
  assert.is(
    chat(running, type('Hello'), submit, away[0], answer('sendMessage', running), away[1]).page
      .messageDraft,
    '',
  )
})

test('a change fetches only what is new, and changes during a fetch cause one more', () => {
  assert.equal(chat(running, changed(3)).cmds, [])
  const fetching = chat(running, changed(4))
  assert.equal(fetching.request.query, { after: 3 })
  const busy = fetching.and(changed(5), changed(6))
  assert.equal(busy.cmds, [])
  const again = busy.and(conversation(4))
  assert.equal(again.request.query, { after: 4 })
  assert.equal(again.and(conversation(6)).cmds, [])
})

test('a queued message is fetched again, and replaced once it is delivered', () => {
  const queued = chat(running, changed(5), conversation(5, [{ seq: 4, queued: true }]), changed(6))
  assert.equal(queued.request.query, { after: 3 })
  const delivered = [{ seq: 4, queued: false }]
  assert.equal(queued.and(conversation(6, delivered)).page.conversation.value.messages, delivered)
})

test('a fetch that fails leaves the messages, and the next change tries again', () => {
  const lost = chat(running, changed(4), refuse('conversation', 'No answer'))
  assert.is(lost.page.conversation.type, 'loaded')
  assert.equal(lost.and(changed(5)).routes, ['conversation'])
})

test('a new conversation opens in the same repository, unless this one is still empty', () => {
  const creating = chat(running, newConversation)
  assert.equal([creating.request.body.repo, creating.request.body.isChat], ['/r', true])
  const created = creating.and(answer('createTask', aTask({ id: 'new', seq: 9 })))
  assert.equal([created.cmds, created.page.task.value], [[navigate('/tasks/new/chat')], running])
  assert.equal(chat(aTask({ isChat: true }), newConversation).cmds, [focus('chat-draft')])
})

test.run()
