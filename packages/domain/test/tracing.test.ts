import {
  cancel,
  end,
  exportAndImport,
  failure,
  finish,
  finishStep,
  forkAt,
  handOff,
  journal,
  message,
  report,
  resume,
  runAgent,
  start,
  startWorkflow,
  steps,
  story,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { spansOf } from '../src/tracing/spans.js'

/** The spans that are sent as each change is committed. Each step takes a second. */
const spansIn = (...all) => {
  const spans = []
  const traced = (step) => (before) => {
    const world = step({ ...before, nowMs: before.nowMs + 1000 })
    spans.push(...spansOf(world.state, world.entries.slice(before.entries.length)))
    return world
  }
  story(...all.map(traced))
  return spans
}
const parentNames = (spans) =>
  spans.map(({ name, parent }) => [name, spans.find(({ key }) => key === parent)?.name ?? null])

test("each handoff's span lies under its caller's, and the first under the task's", () => {
  assert.equal(parentNames(spansIn(start('lead'), handOff('coder'), end(), finish(), finish())), [
    ['invoke_agent coder', 'invoke_agent lead'],
    ['invoke_agent lead', 'invoke_workflow task'],
    ['invoke_workflow task', null],
  ])
})

test("a step's handoff lies under its phase, which also ends when the run is cancelled", () => {
  const finishRun = steps(finishStep, journal({ type: 'RunEnded', error: null }))
  for (const ending of [finishRun, cancel])
    assert.equal(parentNames(spansIn(startWorkflow(), runAgent('coder'), finish(), ending)), [
      ['invoke_agent coder', 'phase Build'],
      ['phase Build', 'invoke_workflow flow'],
      ['invoke_workflow flow', null],
    ])
})

test('only a handoff carries tokens, and what was written is kept apart from the attributes', () => {
  const [handoff, task] = spansIn(
    start('lead'),
    report(),
    end('Private', undefined, { inputTokens: 7 }),
  )
  assert.equal(
    [handoff, task].map((it) => it.attributes['gen_ai.usage.input_tokens']),
    [7, undefined],
  )
  assert.is(Date.parse(handoff.end) - Date.parse(handoff.start), 1000)
  assert.match(handoff.content['gen_ai.output.messages'], 'Private')
  assert.not.match(JSON.stringify([handoff.attributes, task.attributes]), /Private|The task/)
})

test('a task that is taken up again after a failure gets a span for each time', () => {
  const tasks = spansIn(start('lead'), failure, resume(), finish()).filter((it) => !it.parent)
  assert.equal(
    tasks.map((it) => it.failed),
    [true, false],
  )
  assert.is.not(tasks[0].key, tasks[1].key)
})

test('the copied facts of a fork or an import send no span again', () => {
  for (const copy of [forkAt(1), exportAndImport()]) {
    const { state, entries } = story(start('lead'), finish(), message('More'), copy)
    assert.equal(spansOf(state, entries), [])
  }
})

test.run()
