import {
  agent,
  cancel,
  endExecutor,
  finish,
  finishStep,
  journal,
  resume,
  rewindTo,
  runAgent,
  send,
  startWorkflow,
  steps,
  story,
  turn,
} from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { recipientName } from '../src/chat/recipient.js'

/** Finds the recipient as the route does. */
const write =
  (text, named = null) =>
  (world) => {
    const recipient = E.right(agent(recipientName(world.state, named)))
    return send({ type: 'SendMessage', text, recipient, isNamed: named !== null })(world)
  }

const endRun = steps(finishStep, journal({ type: 'RunEnded', error: null }), endExecutor('idle'))
const twoSteps = steps(
  startWorkflow(),
  runAgent('coder'),
  finish('Coded'),
  runAgent('critic'),
  finish('Two bugs'),
)
const names = ({ chain }) => chain.map((it) => it.agentName)
const standing = ({ task }) => [task.workflow.stage, task.talkingTo?.agentName ?? null]

test('the next step gets a message, and the user talks to nobody until the run is over', () => {
  const written = steps(startWorkflow(), write('Use tabs', 'helper'))
  assert.equal(standing(story(written)), ['live', null])
  const ran = story(written, runAgent('coder'), finish(), endRun)
  assert.equal(
    [ran.chain[0].input, ran.chain[0].instructions.endsWith('Use tabs')],
    ['Job for coder', true],
  )
  assert.equal([names(ran), standing(ran)], [['coder'], ['over', 'coder']])
})

test('a message resumes a stopped run, and starts no agent', () => {
  const stopped = steps(twoSteps, cancel, endExecutor('stopped'))
  assert.equal(standing(story(stopped)), ['stopped', null])
  const resumed = story(stopped, write('Go on'))
  assert.equal(
    [names(resumed), standing(resumed)],
    [
      ['coder', 'critic'],
      ['live', null],
    ],
  )
})

for (const [when, around] of [
  ['too late for any step', (message) => steps(message, endRun)],
  ['after the run', (message) => steps(endRun, message)],
])
  test(`a message ${when} goes to the last step's agent or the one that it names, with the results`, () => {
    for (const named of [null, 'helper']) {
      const told = story(twoSteps, around(write('Which bugs?', named)))
      assert.equal(names(told), ['coder', 'critic', named ?? 'critic'])
      assert.match(told.chain[2].input, /- Built\n[^]*Coded[^]*Two bugs[^]*Which bugs\?$/)
      assert.is(told.task.talkingTo.agentName, named ?? 'critic')
    }
  })

test('an agent that was named for a message which a step took does not get a later one', () => {
  const taken = steps(startWorkflow(), write('First', 'helper'), runAgent('coder'), finish())
  assert.equal(names(story(taken, write('Second'), endRun)), ['coder', 'coder'])
})

test('once an agent has taken over, the conversation stays with it, and the results are told once', () => {
  const { chain } = story(twoSteps, endRun, write('Why?'), turn('Because'), write('More', 'helper'))
  assert.equal([chain[3].agentName, chain[3].input], ['critic', 'More'])
})

test('after a run with no agent, a message must name one', () => {
  const ran = steps(startWorkflow(), endRun)
  assert.match(story(ran, write('Well?')).refusal.detail, 'ran no agent')
  assert.equal(names(story(ran, write('Well?', 'helper'))), ['helper'])
  const late = story(startWorkflow(), write('Well?'), endRun)
  assert.equal([late.status, late.chain, late.task.queuedMessages], ['completed', [], ['Well?']])
})

test('the results are bounded, and leave out what a rewind has taken back', () => {
  const long = story(
    startWorkflow(),
    runAgent('coder'),
    finish('x'.repeat(1e6)),
    endRun,
    write('So?'),
  )
  assert.ok(long.chain[1].input.length < 50_000)
  for (const goOn of [write('Look again'), resume({ recipient: E.right(agent('critic')) })]) {
    const { agentName, input } = story(twoSteps, endRun, rewindTo(1), goOn).chain[2]
    assert.equal(
      [agentName, input.includes('Coded'), /Two bugs|Built/.test(input)],
      ['critic', true, false],
    )
  }
})

test.run()
