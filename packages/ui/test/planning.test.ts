import { planEtag } from '@baton/shared/internal'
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

test('the editor opens with one item a line, indents further lines, and takes the focus', () => {
  assert.equal(
    [editing.page.planDraft.steps, editing.cmds],
    ['One\n    line', [focus('plan-summary')]],
  )
})

test('saving drops typed bullets and blank lines, and keeps the assigned agent', () => {
  const { request } = editing.and(typeSteps('- a\n\n2) b\n-1 is c'), planning('SubmittedPlan'))
  assert.equal(request.body, { ...plan, steps: ['a', 'b', '-1 is c'] })
})

test('saving changes only what was edited', () => {
  const steps = ['One\n  line', '2024. was the last release', '- a dash']
  const opened = overview(aTask({ plan: { ...plan, steps } }), planning('ClickedEditPlan'))
  const more = typeSteps(`${opened.page.planDraft.steps}\n1999. was not\n  and nor was this`)
  assert.equal(opened.and(planning('SubmittedPlan')).request.body.steps, steps)
  assert.equal(opened.and(more, planning('SubmittedPlan')).request.body.steps, [
    ...steps,
    '1999. was not\nand nor was this',
  ])
})

test('a save over a newer plan is refused, and the next one keeps both changes', () => {
  const newer = { ...plan, summary: 'Newer' }
  const saving = editing.and(typeSteps('Mine'), planning('SubmittedPlan'))
  assert.is(saving.request.ifMatch, planEtag(plan))
  const caughtUp = saving.and(
    refuse('putPlan', 'Changed', { status: 412 }),
    answer('getTask', aTask({ seq: 2, plan: newer })),
  )
  assert.match(caughtUp.page.action.detail, 'Save again to keep both')
  const { body, ifMatch } = caughtUp.and(planning('SubmittedPlan')).request
  assert.equal([body, ifMatch], [{ ...newer, steps: ['Mine'] }, planEtag(newer)])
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
