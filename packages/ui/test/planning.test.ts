import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  aTask,
  focus,
  goTo,
  historyEvent,
  overview,
  refuse,
  running,
  streamed,
  taskEvent,
  viewOf,
} from './support/story.js'

const planning = viewOf('task')
const plan = {
  summary: 'A plan',
  requirements: [],
  steps: ['One\n  line'],
  acceptanceCriteria: [],
  assignedAgent: 'coder',
}
const editing = overview(aTask({ plan }), planning('ClickedEditPlan'))
const typeSteps = (text) => planning('TypedPlan', { field: 'steps', text })

test('the chosen agent plans, once', () => {
  const asked = overview(
    aTask(),
    planning('ChosePlanner', { name: 'lead' }),
    planning('ClickedPlan'),
  )
  assert.equal(asked.request.body, { agentName: 'lead' })
  assert.equal(asked.and(planning('ClickedPlan')).cmds, [])
})

test('the editor opens with one item a line, and takes the focus', () => {
  assert.equal([editing.page.planDraft.steps, editing.cmds], ['One line', [focus('plan-summary')]])
})

test('saving drops typed bullets and blank lines, and keeps the assigned agent', () => {
  const { request } = editing.and(typeSteps('- a\n\n2) b\n-1 is c'), planning('SubmittedPlan'))
  assert.equal(request.body, { ...plan, steps: ['a', 'b', '-1 is c'] })
})

test('a draft outlasts a failure, a live update and a visit elsewhere, but not a save', () => {
  const typed = editing.and(typeSteps('Mine'))
  for (const steps of [
    [planning('SubmittedPlan'), refuse('putPlan', 'No')],
    [taskEvent(running)],
    [goTo('/'), goTo('/tasks/t')],
  ])
    assert.is(typed.and(steps).page.planDraft.steps, 'Mine')
  assert.is(
    typed.and(planning('SubmittedPlan'), answer('putPlan', aTask({ plan }))).page.planDraft,
    null,
  )
})

test('a new plan is loaded, and shows even if an event overtakes the reply', () => {
  const told = overview(aTask(), streamed('history', historyEvent(2, 'planning_completed')))
  assert.equal(told.routes, ['getTask'])
  assert.equal(
    told.and(taskEvent(running), answer('getTask', aTask({ seq: 2, plan }))).page.task.value,
    { ...running, plan },
  )
})

test.run()
