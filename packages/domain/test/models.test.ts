import {
  agent,
  fromTurn,
  keepsSession,
  limit,
  message,
  messageWith,
  plan,
  report,
  resume,
  rewindTo,
  start,
  steps,
  story,
  turn,
} from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { nextChoice, withChoice } from '../src/models/choice.js'

const chat = steps(start('lead'), turn('Hello'))
const toBig = messageWith({ model: 'big', effort: 'high' }, 'More')
const settings = ({ provider, model, effort }) => [provider, model, effort]

test('a choice keeps what it does not name, but no model or effort of another provider', () => {
  const own = agent('lead', { provider: 'claude', model: 'own', effort: 'low' })
  const picked = (...requests) =>
    settings(
      withChoice(
        own,
        requests.reduce((earlier, asked) => nextChoice(own, earlier, asked), null),
      ),
    )
  assert.is(nextChoice(own, null, {}), null)
  assert.equal(picked({ effort: 'high' }), ['claude', 'own', 'high'])
  assert.equal(picked({ model: 'big' }), ['claude', 'big', null])
  assert.equal(picked({ model: 'big' }, { effort: 'high' }), ['claude', 'big', 'high'])
  assert.equal(picked({ model: 'big', effort: 'high' }, { provider: 'codex' }), [
    'codex',
    null,
    null,
  ])
  assert.equal(picked({ model: 'big' }, { model: null }), ['claude', 'own', 'low'])
})

test('another model goes on in the same conversation, stays in force and is on each record', () => {
  assert.equal(
    [story(chat, toBig).request.session, story(chat, toBig).request.prompt],
    ['s0', 'More'],
  )
  const { chain, task, told } = story(
    chat,
    toBig,
    turn('Fine'),
    messageWith({}, 'And'),
    turn('Yes'),
    toBig,
  )
  assert.equal(
    chain.map((it) => it.model),
    [null, 'big', 'big', 'big'],
  )
  assert.equal(
    [chain[1].effort, task.talkingTo.model, told('model_chosen', 'model')],
    ['high', 'big', ['big']],
  )
})

test('a model that is picked during a turn leaves that turn alone, and gets the message', () => {
  for (const calls of [[], [report()]]) {
    const { chain, request } = story(start('lead'), turn('Hello', { during: [toBig, ...calls] }))
    assert.equal(
      chain.map((it) => it.model),
      [null, 'big'],
    )
    assert.equal([request.session, request.prompt], ['s0', 'More'])
  }
})

test('a planner hands over to the model that was picked during its turn, and is not reminded', () => {
  const { chain, status } = story(
    plan,
    turn('Hm', { during: [messageWith({ model: 'big' }, 'More', 'planner')] }),
  )
  assert.equal(
    [status, chain[0].followUps, chain[1].model, chain[1].input],
    ['planning', [], 'big', 'More'],
  )
})

test('another vendor is retold the conversation, and so is the first one when it comes back', () => {
  const moved = steps(chat, messageWith({ provider: 'codex' }, 'More'))
  assert.is(story(moved).request.session, null)
  assert.match(story(moved).request.prompt, /The task[^]*Hello[^]*More$/)
  const { request } = story(moved, turn('From codex'), messageWith({ provider: null }, 'Back'))
  assert.equal([request.agent.provider, request.session], ['command', null])
  assert.match(request.prompt, /Hello[^]*From codex[^]*Back$/)
})

test('another model ends the wait for a usage limit, by a message or by a resume', () => {
  const paused = steps(start('lead'), keepsSession, limit())
  const choice = nextChoice(agent('lead'), null, { model: 'big' })
  const takeover = withChoice(agent('lead'), choice)
  for (const step of [toBig, resume({ choice, takeover, recipient: E.right(takeover) })]) {
    const { request, status, effects } = story(paused, step)
    assert.equal(
      [status, effects.length, request.agent.model, request.session],
      ['active', 1, 'big', 's1'],
    )
    assert.match(request.prompt, 'The task')
  }
  assert.is(story(paused, message('More')).status, 'quota')
})

test('a record has the model that the program said it used', () => {
  const said = fromTurn({ type: 'NoteModel', model: 'default', effort: 'low' })
  assert.equal(settings(story(start('lead'), said).chain[0]), ['command', 'default', 'low'])
})

test('a rewind keeps the model that was picked last', () => {
  const { task } = story(chat, toBig, turn('Fine'), rewindTo(0))
  assert.equal([task.talkingTo.model, task.choice.model], ['big', 'big'])
})

test.run()
