import {
  agent,
  answer,
  beginExecutor,
  cancel,
  endExecutor,
  finish,
  finishStep,
  forkAt,
  fromExecutor,
  journal,
  limit,
  resume,
  runAgent,
  startWorkflow,
  steps,
  story,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { findPhase } from '../src/workflows/phases.js'
import { handoffForCall } from '../src/workflows/state.js'

const endRun = (error = null) => journal({ type: 'RunEnded', error })
const due = ({ effects }) => effects.map(({ id }) => id)
const answering = ({ state }, key) => handoffForCall(state, { step: 0, key })?.index

test("a step's agent gets its prompt as written, in the step's phase, and the run's end completes the task", () => {
  const { status, chain, state, effects } = story(
    startWorkflow(),
    runAgent('coder'),
    finish(),
    finishStep,
    endRun(),
    endExecutor('idle'),
  )
  const phase = findPhase(state, 0)
  assert.equal([status, chain[0].input, effects], ['completed', 'Job for coder', []])
  assert.equal(
    [phase.phaseName, phase.status, phase.message, phase.handoffIndexes],
    ['Build', 'completed', 'Built', [0]],
  )
})

test('a step that runs again after a crash gets the same handoff, and the old executor is refused', () => {
  const again = steps(startWorkflow(), runAgent('coder'), endExecutor('crashed'), beginExecutor)
  assert.is(story(again, runAgent('coder')).chain.length, 1)
  assert.is(
    story(again, fromExecutor({ type: 'OpenPhase', step: 0, executor: 1 })).refusal.kind,
    'conflict',
  )
})

test('three crashes in one step wait for the user', () => {
  const crashAndRestart = steps(endExecutor('crashed'), beginExecutor)
  const thrice = steps(startWorkflow(), crashAndRestart, crashAndRestart, endExecutor('crashed'))
  assert.equal([story(thrice).status, due(story(thrice))], ['interrupted', []])
  assert.equal(due(story(thrice, resume())), ['workflow:4'])
})

test("a workflow's question needs no executor until it is answered", () => {
  const asked = steps(
    startWorkflow(),
    journal({ type: 'Asked', step: 0, key: 'k', questions: ['Which?'] }),
    endExecutor('idle'),
  )
  assert.equal([story(asked).task.status.questions, due(story(asked))], [['Which?'], []])
  const answered = story(asked, answer('This'))
  assert.equal([answered.status, due(answered)], ['active', ['workflow:2']])
})

test('a failure names its node, and a resume keeps every reply but the last of the failed step', () => {
  const failed = steps(
    startWorkflow(),
    runAgent('a'),
    finish(),
    runAgent('b'),
    finish(),
    endExecutor('idle', 'Boom'),
  )
  assert.is(
    story(failed).task.status.message,
    'The workflow "flow" stopped in the node "build": Boom',
  )
  const resumed = story(failed, resume())
  assert.equal([answering(resumed, 'a'), answering(resumed, 'b')], [0, undefined])
  assert.is(story(failed, resume({ takeover: agent('other') })).refusal.kind, 'unusable')
})

test('a cancel stops the executor and ends the open phase', () => {
  const { effects, state } = story(startWorkflow(), cancel)
  assert.equal([effects[0].mustStop, findPhase(state, 0).error], [true, 'It was stopped.'])
  assert.is(story(startWorkflow(), cancel, runAgent('late')).refusal.kind, 'conflict')
})

test("the budget holds a step's call back until it is raised", () => {
  const held = steps(startWorkflow({ maxHandoffs: 1 }), runAgent('a'), finish(), runAgent('b'))
  assert.equal([story(held).status, story(held).chain.length], ['budget', 1])
  assert.is(story(held, resume({ budget: { maxHandoffs: 2 } })).chain[1].agentName, 'b')
})

test("a start prompt is in each step's instructions, unless the step's own prompt has it", () => {
  const told = (prompt, ...more) =>
    story(startWorkflow(null, prompt), runAgent('coder'), ...more).chain.at(-1).instructions
  assert.match(told('Leave legacy alone'), 'Leave legacy alone')
  assert.not.match(told('Job for coder'), 'Job for coder')
  assert.not.match(told(null), 'for the whole workflow')
  assert.match(
    told('Leave legacy alone', limit({ fallback: agent('spare') })),
    'Leave legacy alone',
  )
  assert.match(told('Leave legacy alone', finish(), forkAt(0)), 'Leave legacy alone')
})

test.run()
