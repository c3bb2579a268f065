import {
  agent,
  begin,
  cancel,
  end,
  failure,
  handOff,
  resume,
  send,
  start,
  steps,
  stopped,
  story,
} from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { isStopping } from '../src/runs/rules.js'

const complete = send({ type: 'Complete' })

test('a cancel stops the running turn, and closes callee then caller once it has ended', () => {
  const cancelled = steps(start('lead'), handOff('coder'), end(), begin, cancel)
  assert.equal([story(cancelled).status, story(cancelled).effects[0].mustStop], ['cancelled', true])
  const { told, effects } = story(cancelled, start('next'), end('', { type: 'stopped' }))
  assert.equal(told('agent_handoff_completed', 'outcome'), ['cancelled', 'cancelled'])
  assert.equal(told('agent_handoff_completed', 'handoffIndex'), ['1', '0'])
  assert.equal(
    effects.map((it) => it.handoffIndex),
    [2],
  )
})

test('a start takes the given prompt or else the brief, and is refused while the task is active', () => {
  assert.is(story(start('lead')).chain[0].input, 'The task')
  const [given] = story(start('lead', { prompt: 'Only this' })).chain
  assert.equal([given.input, given.instructions.includes('The task')], ['Only this', true])
  assert.is(
    story(start('lead'), start('other')).refusal.detail,
    'Cannot start a task that is active. Let it go on, or cancel it.',
  )
})

test('a cancel is stopping until the program has ended, and at once over if none runs', () => {
  assert.is(isStopping(story(start('lead'), begin, cancel).state), true)
  assert.is(isStopping(story(start('lead'), begin, cancel, stopped).state), false)
  const { state, effects, chain } = story(start('lead'), cancel)
  assert.equal([isStopping(state), effects, chain[0].outcome], [false, [], 'cancelled'])
})

test('only a task that waits can be marked complete, and a completed one cannot be cancelled or resumed', () => {
  assert.is(story(start('lead'), complete).refusal.kind, 'conflict')
  const completed = steps(start('lead'), end('Hello'), complete)
  assert.is(story(completed).status, 'completed')
  for (const step of [cancel, resume()]) assert.is(story(completed, step).refusal.kind, 'conflict')
})

test('a resume goes on with the same agent, or tells another that it takes over', () => {
  const failed = steps(start('lead'), failure)
  assert.match(story(failed, resume()).chain[1].input, /The task[^]*go on with the job/)
  const { chain } = story(failed, resume({ takeover: agent('other') }))
  assert.is(chain[1].agentName, 'other')
  assert.match(chain[1].input, /The task[^]*you take it over/)
})

test('a resume whose agent is gone is refused with the reason, and changes nothing', () => {
  const gone = { kind: 'unusable', detail: 'There is no such agent.' }
  const { refusal, status } = story(start('lead'), failure, resume({ recipient: E.left(gone) }))
  assert.equal([refusal, status], [gone, 'failed'])
})

test.run()
