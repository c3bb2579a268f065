import {
  end,
  endExecutor,
  finish,
  finishStep,
  fromExecutor,
  agent,
  journal,
  report,
  runAgent,
  startWorkflow,
  steps,
  story,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'
import { handoffMarkers } from '../src/task-stream/markers.js'
import { phasesOf } from '../src/workflows/phases.js'

const begins = (step, nodeId, phaseName = nodeId) =>
  journal({ type: 'StepStarted', step, parent: null, nodeId, phaseName, phaseIcon: '' })
const ends = (step, warning) =>
  journal({ type: 'StepFinished', step, update: {}, next: [], signals: [], message: null, warning })
const endRun = (error = null) => steps(journal({ type: 'RunEnded', error }), endExecutor('idle'))
const ofPhases = ({ state }, field) => phasesOf(state).map((phase) => phase[field])

test('a completed run keeps the warnings that no later step of their node has taken back', () => {
  const ran = steps(
    startWorkflow(),
    ends(0, 'It fails'),
    begins(1, 'lint', null),
    ends(1, 'Skipped'),
    begins(2, 'build'),
    ends(2, null),
  )
  assert.equal(ofPhases(story(ran), 'warning'), ['It fails', 'Skipped', null])
  assert.equal(
    [story(ran).task.workflow.warning, story(ran, endRun()).task.workflow.warning],
    [null, 'Skipped'],
  )
})

for (const status of ['blocked', 'failed'])
  test(`an agent that reports ${status} shows in its phase, its marker and the pipeline`, () => {
    const reported = steps(startWorkflow(), runAgent('coder'), report(status), end())
    const told = story(reported, finishStep, endRun())
    const warning = `coder reported ${status}: It is ${status}`
    assert.equal([ofPhases(told, 'warning'), told.task.workflow.warning], [[warning], warning])
    const { content, metadata } = handoffMarkers(told.state, told.entries).at(-1)
    assert.match(content, `coder reported ${status}`)
    assert.equal([metadata.outcome, metadata.failed], [status, status === 'failed'])
    assert.is(toConversation(told.state, 0).pipeline[0].outcome, status)

    const call = { step: 0, key: 'again' }
    const request = { call, agent: agent('coder'), prompt: 'Again', continues: null, side: null }
    const mended = story(
      reported,
      fromExecutor({ type: 'RequestAgent', request }),
      finish(),
      finishStep,
    )
    assert.equal(ofPhases(mended, 'warning'), [null])
  })

test("a step does not show its sibling's error", () => {
  const fails = journal({ type: 'StepFailed', step: 1, error: 'Boom' })
  assert.equal(
    ofPhases(story(startWorkflow(), begins(1, 'lint'), fails, endRun('Boom')), 'error'),
    ['It was stopped, because another step failed.', 'Boom'],
  )
})

test.run()
