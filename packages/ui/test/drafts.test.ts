// Nothing that was typed is lost, and nothing is done twice.
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { draftsOf } from '../src/app/navigation.js'
import {
  answer,
  aTask,
  completed,
  connected,
  overview,
  refuse,
  reload,
  streamed,
  taskEvent,
  tick,
  viewOf,
} from './support/story.js'
import { chat, enter, loads, replied, type, working } from './support/working.js'

const task = viewOf('task')
const storedFor = ({ model }) => draftsOf(model).get('baton.drafts.t')
const lost = refuse('sendMessage', 'Baton did not answer', { status: 0 })

test('all that was typed or chosen on a task outlasts a reload', () => {
  const typed = overview(
    aTask(),
    type('A message'),
    task('ChoseWorkflow', { name: 'ralph' }),
    task('TypedPrompt', { text: 'A prompt' }),
    task('TypedMergeField', { field: 'commitMessage', text: 'A commit' }),
    task('ClickedEditPlan'),
    task('TypedPlan', { field: 'steps', text: 'A step' }),
  )
  const { page } = reload(typed)
  assert.equal(
    [page.messageDraft, page.workflowName, page.prompt, page.commitMessage, page.planDraft.steps],
    ['A message', 'ralph', 'A prompt', 'A commit', 'A step'],
  )
})

test('a task with no draft stores nothing, and nor does a deleted one', () => {
  const typed = overview(completed, type('Hello'))
  assert.match(storedFor(typed), 'Hello')
  assert.equal(
    [storedFor(typed.and(type(''))), storedFor(typed.and(streamed('deleted')))],
    ['', ''],
  )
})

test("another tab's typing and sending show here, and damaged storage harms nothing", () => {
  const stored = (text) => ({ type: 'StorageRead', key: 'baton.drafts.t', text })
  const here = overview(completed, stored(storedFor(overview(completed, type('There')))))
  assert.is(here.page.messageDraft, 'There')
  for (const text of ['', '{broken', '{"messageDraft":1}'])
    assert.is(here.and(stored(text)).page.messageDraft, '')
})

test('a message whose reply was lost is repeated exactly, even after a reload and once its turn has begun', () => {
  const first = chat(replied, type('Go'), enter)
  const begun = { ...working, seq: 2 }
  assert.equal(first.and(lost, taskEvent(begun), enter).request, first.request)
  assert.equal(reload(first, loads(begun), enter).request, first.request)
})

test('the same text is a new message after an answer, a refusal or ten minutes', () => {
  const first = chat(replied, type('Go'), enter)
  for (const steps of [
    [answer('sendMessage', replied), type('Go')],
    refuse('sendMessage', 'No'),
    [lost, tick(600_000)],
  ])
    assert.is.not(first.and(steps, enter).request.idempotencyKey, first.request.idempotencyKey)
})

test('that Baton did not answer is forgotten once it is back, and a refusal is not', () => {
  const sending = chat(replied, type('Go'), enter)
  assert.is(sending.and(lost, connected).page.action, null)
  assert.is(sending.and(refuse('sendMessage', 'No'), connected).page.action.detail, 'No')
})

test.run()
