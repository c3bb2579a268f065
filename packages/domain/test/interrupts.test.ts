import {
  answer,
  ask,
  asksInTurn,
  cancel,
  crash,
  decides,
  end,
  failure,
  finish,
  handOff,
  inHandoff,
  interrupt,
  keepsSession,
  limit,
  message,
  openParallel,
  plan,
  report,
  resume,
  runAgent,
  start,
  startWorkflow,
  steer,
  steps,
  stopped,
  story,
  submitPlan,
  wants,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const running = steps(start('lead'), keepsSession)
const nested = steps(running, handOff('coder'), end(), keepsSession)
const atRest = ({ status, effects }) => [status, effects.filter(({ type }) => type === 'RunTurn')]

test('an interrupt stops the program and keeps the conversation, however the turn then ends', () => {
  assert.is(story(running, interrupt).effects[0].mustStop, true)
  for (const ending of [stopped, crash, failure, end('Just in time'), limit()]) {
    const told = story(running, interrupt, ending)
    assert.equal(atRest(told), ['stopped', []])
    assert.equal([told.chain[0].outcome, told.chain[0].interrupted], ['finished', true])
    const { session, prompt } = story(running, interrupt, ending, message('This way')).request
    assert.equal([session, prompt], ['s1', 'This way'])
  }
})

test('queued messages go at once, in their order, and the task never shows as stopped', () => {
  const told = story(running, message('One'), steer('Two'), interrupt, steer('Three'), stopped)
  assert.equal([told.request.prompt, told.request.session], ['One\n\nTwo\n\nThree', 's1'])
  assert.equal(told.told('status_changed', 'to'), ['active'])
})

test('a second interrupt changes nothing, and one with no agent running is refused', () => {
  assert.equal(story(running, interrupt, interrupt).entries, story(running, interrupt).entries)
  for (const idle of [
    steps(),
    steps(running, interrupt, stopped),
    steps(nested, interrupt, stopped),
  ])
    assert.match(story(idle, interrupt).refusal.detail, 'nothing to interrupt')
})

test('a prompt that was interrupted before its program had it is sent with the next one, once', () => {
  const unsent = steps(end('Hi'), message('First'), interrupt, message('Second'))
  for (const first of [running, start('lead')])
    assert.equal(story(first, unsent).request.prompt.match(/First|Second/g), ['First', 'Second'])
  const callee = story(running, handOff('coder'), end(), interrupt, message('Second'))
  assert.equal(callee.request.prompt.match(/Job for coder|Second/g), ['Job for coder', 'Second'])
})

test('a nested agent keeps its job and gets the next message, and its caller waits for it', () => {
  const interrupted = steps(nested, interrupt, stopped)
  assert.equal(atRest(story(interrupted)), ['stopped', []])
  for (const all of [
    steps(interrupted, message('This way')),
    steps(interrupted, steer('This way')),
    steps(nested, message('This way'), interrupt, stopped),
  ]) {
    const { agent, prompt } = story(all).request
    assert.equal([agent.name, prompt], ['coder', 'This way'])
    assert.match(story(all, finish('Coded')).request.prompt, /coder has finished[^]*Coded$/)
  }
  assert.is(story(interrupted, resume()).request.agent.name, 'coder')
  assert.match(story(interrupted, start('lead')).refusal.detail, 'coder was interrupted')
  assert.equal(
    story(interrupted, cancel).chain.map((it) => it.outcome),
    ['cancelled', 'cancelled'],
  )
})

test('a report or a handoff from before the interrupt ends no task and starts no agent', () => {
  for (const at of [running, nested]) {
    for (const call of [report(), handOff('tester')])
      assert.equal(atRest(story(at, call, interrupt, stopped)), ['stopped', []])
    const { prompt } = story(at, handOff('tester'), interrupt, stopped, message('No')).request
    assert.match(prompt, /^The last handoff calls did not run, to: tester\.[^]*No$/)
  }
  const redirected = story(nested, report(), interrupt, stopped, message('No'), end('Undone'))
  assert.is(redirected.chain[1].completionReport, null)
})

test('a plan from before the interrupt is kept, and so is a question unless a message is queued', () => {
  assert.is(story(plan, submitPlan, interrupt, stopped).status, 'planned')
  assert.is(story(running, ask('Why?'), interrupt, stopped).status, 'awaiting_input')
  assert.is(story(running, ask('Why?'), message('No'), interrupt, stopped).request.prompt, 'No')
})

test('an interrupt takes away an open permission or question at once', () => {
  const asking = steps(running, wants('rm'), interrupt)
  assert.equal(story(asking).task.permissions, [])
  assert.is(story(asking, decides('once')).refusal.kind, 'conflict')
  assert.is(story(asking, wants('ls', 'other')).refusal.kind, 'conflict')
  assert.equal(atRest(story(asking, stopped)), ['stopped', []])
  const questioning = steps(running, asksInTurn('Why?'), interrupt)
  assert.is(story(questioning, answer('So')).refusal.kind, 'conflict')
  assert.equal(atRest(story(questioning, stopped)), ['stopped', []])
})

test("a workflow's steps stop together and resume together, and only one gets a message", () => {
  const each = (...all) => steps(inHandoff(0, ...all), inHandoff(1, ...all))
  const working = steps(
    startWorkflow(),
    openParallel('left'),
    runAgent('a', 'left'),
    runAgent('b'),
    each(keepsSession),
  )
  const interrupted = steps(working, interrupt, each(stopped))
  assert.equal(atRest(story(interrupted)), ['stopped', []])
  assert.equal(
    story(interrupted, resume()).chain.map((it) => it.state),
    ['queued', 'queued'],
  )
  const { chain, status } = story(interrupted, message('This way'), resume())
  const hasIt = ({ followUps }) => followUps.some(({ input }) => input.includes('This way'))
  assert.equal([status, chain.map(hasIt)], ['active', [true, false]])
})

test('a step that was interrupted after its report does not let the workflow go on', () => {
  const told = story(startWorkflow(), runAgent('a'), report(), interrupt, stopped)
  assert.equal([told.status, told.chain[0].state], ['stopped', 'waiting'])
})

test.run()
