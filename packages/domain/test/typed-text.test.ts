import {
  attach,
  end,
  exportAndImport,
  finish,
  forkAt,
  handOff,
  keepsSession,
  message,
  resume,
  start,
  steer,
  steps,
  story,
  typed,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { inboxOf } from '../src/handoffs/queries.js'

const running = steps(start('lead'), keepsSession)
const replied = steps(running, end('Hello'))
const typedParts = (...all) => story(...all).request.typed

test('only what a person typed may be expanded', () => {
  assert.equal(typedParts(start('lead', { prompt: '/review', typed: true })), ['/review'])
  assert.equal(typedParts(attach('a.txt'), start('lead', { typed: true })), ['The task'])
  assert.equal(typedParts(start('lead', { prompt: '/review' })), [])
  assert.equal(typedParts(running, typed('See @a'), message('See @b'), end()), ['See @a'])
  assert.equal(typedParts(replied, message('/review')), [])
})

test("an agent's prompt, result or reply is never expanded, even where it repeats what was typed", () => {
  const calls = steps(
    start('lead', { prompt: '/review', typed: true }),
    handOff('coder', '/review'),
    end('/review'),
  )
  assert.equal(typedParts(calls), [])
  assert.equal(typedParts(calls, finish('/review')), [])
  assert.equal(typedParts(calls, finish('/review'), end('@a'), typed('Go on')), ['Go on'])
})

test('a command gets a turn to itself, and never joins one', () => {
  const queued = steps(running, typed('One'), typed('/review'), typed('Two'))
  assert.equal(
    story(queued, end(), end(), end()).chain[0].followUps.map((it) => it.input),
    ['One', '/review', 'Two'],
  )
  const steered = steps(running, steer('/review', { typed: true }))
  assert.equal(inboxOf(story(steered).state, { handoffIndex: 0, attempt: 1 }, 0), [])
  assert.equal(typedParts(steered, end()), ['/review'])
})

test('a fork expands its prompt only while it is the one that was typed', () => {
  for (const [all, index] of [
    [start('lead', { prompt: '/review', typed: true }), 0],
    [steps(replied, typed('/review')), 1],
  ]) {
    assert.equal(typedParts(all, forkAt(index)), ['/review'])
    assert.equal(typedParts(all, forkAt(index, { input: '/review-all' })), [])
  }
})

test('nothing in an export counts as typed', () => {
  assert.equal(typedParts(running, typed('/review'), exportAndImport(), resume()), [])
  assert.equal(
    typedParts(running, steer('See @a', { typed: true }), exportAndImport(), resume()),
    [],
  )
  assert.equal(typedParts(replied, typed('/review'), exportAndImport(), forkAt(1)), [])
})

test('a picture goes with the first typed message after it was attached, also into a running turn', () => {
  const path = '.baton-attachments/files/a.png'
  const shown = steps(replied, attach('a.png'), attach('b.txt'), typed('Look'))
  assert.equal(story(shown).request.images, [path])
  assert.equal(story(shown, end(), typed('And')).request.images, [])
  const { state } = story(running, attach('a.png'), steer('Look', { typed: true }))
  const [offer] = inboxOf(state, { handoffIndex: 0, attempt: 1 }, 0)
  assert.equal([offer.typed, offer.images, offer.attachments.length], [['Look'], [path], 1])
})

test.run()
