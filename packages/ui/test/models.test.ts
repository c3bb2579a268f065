import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, aTask, card, refuse, taskEvent, viewOf, visit } from './support/story.js'
import { chat, enter, inChat, loads, replied, type, withHandoffs } from './support/working.js'

const model = (id, efforts) => ({ id, efforts, aliases: [] })
const models = answer('listModels', {
  items: [model('big', ['low', 'high']), model('mid', ['high']), model('small', [])],
})
const developer = { agentName: 'developer' }
const pick = (field, value, subject = developer, view = inChat) =>
  view('PickedSetting', { subject, field, value })
const choiceIn = ({ request: { body } }) =>
  Object.fromEntries(Object.entries(body).filter(([key]) => /provider|model|effort/.test(key)))
const sent = (story) => choiceIn(story.and(type('Go'), enter))
const big = { provider: 'claude-code', model: 'big', effort: 'high' }
const onBig = { ...replied, seq: 5, choice: { ...developer, ...big } }
const overview = viewOf('task')

test("a program's models are asked for once, and again only when the user says so", () => {
  const opened = chat(replied)
  assert.equal(opened.request, { params: { name: 'claude-code' }, query: { repo: '/r' } })
  const broken = opened.and(refuse('listModels', 'No'), type('a'))
  assert.equal([broken.cmds, broken.page.modelLists['claude-code'].detail], [[], 'No'])
  assert.equal(broken.and(inChat('ClickedRetryModels', { provider: 'claude-code' })).routes, [
    'listModels',
  ])
  assert.equal(chat(withHandoffs([{ agentName: 'script', provider: 'command' }])).cmds, [])
})

test('only what differs from the choice in force is sent', () => {
  assert.equal(sent(chat(onBig)), {})
  assert.equal(sent(chat(onBig, pick('effort', 'low'))), { effort: 'low' })
  assert.equal(sent(chat(onBig, pick('effort', 'low'), pick('effort', 'high'))), {})
})

test('another model keeps an effort that it has, and another program begins with its defaults', () => {
  const story = chat(onBig, models)
  assert.equal(sent(story.and(pick('model', 'mid'))), { ...big, model: 'mid' })
  assert.equal(sent(story.and(pick('model', 'small'))), { ...big, model: 'small', effort: null })
  const codex = story.and(pick('provider', 'codex'))
  assert.equal(codex.request.params, { name: 'codex' })
  assert.equal(sent(codex), { provider: 'codex', model: null, effort: null })
})

test("a pick outlasts a refusal, and gives way once it is the task's own", () => {
  const sending = chat(
    replied,
    models,
    pick('model', 'big'),
    pick('effort', 'high'),
    type('Go'),
    enter,
  )
  assert.equal(choiceIn(sending.and(refuse('sendMessage', 'No'), enter)), big)
  const changedElsewhere = taskEvent({
    ...onBig,
    seq: 6,
    choice: { ...onBig.choice, model: 'mid' },
  })
  assert.equal(sent(sending.and(answer('sendMessage', onBig), changedElsewhere)), {})
})

test("a new task starts with the repository's last choice, if that is for its agent and can run", () => {
  const started = (last, ...steps) =>
    choiceIn(visit('/tasks/t', loads(aTask(), last), steps, overview('ClickedStart')))
  assert.equal(started(onBig.choice), big)
  assert.equal(started(onBig.choice, overview('ChoseAgent', { name: 'reviewer' })), {})
  assert.equal(started({ ...onBig.choice, provider: 'gemini' }), {})
  assert.equal(started(onBig.choice, pick('model', '', developer, overview)), {
    ...big,
    model: null,
    effort: null,
  })
  assert.equal(sent(visit('/tasks/t/chat', loads(replied, onBig.choice))), {})
})

test("a fork begins with its handoff's model, and its pick is not the task's", () => {
  const draft = { handoffIndex: 0, seq: 4, input: null, agentName: 'developer' }
  const task = withHandoffs([{ model: 'big-as-the-program-names-it' }])
  const form = visit('/tasks/t', loads(task), overview('ChangedFork', { draft }))
  const forFork = (field, value) => pick(field, value, { ...developer, forkOf: 0 }, overview)
  const forked = (...steps) => choiceIn(form.and(steps, overview('SubmittedFork')))
  assert.equal([forked(), forked(forFork('effort', 'low'))], [{}, { effort: 'low' }])
  assert.is(forked(forFork('model', 'mid')).model, 'mid')
  assert.equal(choiceIn(form.and(forFork('model', 'mid'), overview('ClickedStart'))), {})
})

test('a resume sends the choice', () => {
  const resume = card('ClickedResume', { agentName: null, choice: big })
  assert.equal(choiceIn(visit('/tasks/t', loads(replied), resume)), big)
})

test.run()
