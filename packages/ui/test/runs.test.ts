import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { blankBudget } from '../src/features/budgets/budget-fields.js'
import {
  answer,
  aTask,
  card,
  completed,
  failed,
  overview,
  pageOf,
  pending,
  refuse,
  running,
  taskEvent,
  viewOf,
} from './support/story.js'

const start = viewOf('task')
const resume = card
const budget = (fields) => ({ budget: { ...blankBudget, ...fields } })
const waiting = aTask({ status: { type: 'waiting', reason: 'budget' } })

test('a start with no options names the default agent, and leaves the rest to the server', () => {
  assert.equal(
    overview(aTask(), start('TypedPrompt', { text: ' ' }), start('ClickedStart')).request.body,
    { agentName: 'developer', expand: true, prompt: null, budget: null, unattended: false },
  )
})

test('a start happens once, and clears its options only when it succeeds', () => {
  const starting = overview(
    aTask(),
    start('TypedPrompt', { text: ' Go ' }),
    start('TypedBudget', budget({ maxMinutes: '5' })),
    start('ChoseAccess', { access: 'unrestricted' }),
    start('ClickedStart'),
  )
  const { body } = starting.request
  assert.equal([body.prompt, body.budget.maxMinutes, body.unattended], [' Go ', 5, true])
  assert.equal(starting.and(start('ClickedStart')).cmds, [])
  const refused = starting.and(refuse('startTask', 'No')).page
  assert.equal([refused.action, refused.prompt], [failed('startTask', 'No'), ' Go '])
  const { page } = starting.and(answer('startTask', running))
  assert.equal(
    [page.action, page.prompt, page.budget, page.task.value],
    [null, '', blankBudget, running],
  )
})

test("a workflow starts with its roles' agents, which choosing another workflow forgets", () => {
  const chosen = overview(
    aTask(),
    start('ChoseWorkflow', { name: 'ralph' }),
    start('ChoseRole', { role: 'coder', agentName: 'codex' }),
  )
  const { body } = chosen.and(start('ClickedStart')).request
  assert.equal(
    [body.workflow, body.agents, body.agentName],
    ['ralph', { coder: 'codex' }, undefined],
  )
  assert.equal(
    chosen.and(start('ChoseWorkflow', { name: 'other' }), start('ClickedStart')).request.body
      .agents,
    {},
  )
})

test('an unsaved plan, or a budget that is no number, stops a start before it is sent', () => {
  for (const [step, detail] of [
    [viewOf('task')('ClickedEditPlan'), /Save or discard/],
    [start('TypedBudget', budget({ maxTokens: 'x' })), /must be a number/],
  ]) {
    const { page, cmds } = overview(aTask(), step, start('ClickedStart'))
    assert.equal(cmds, [])
    assert.match(page.action.detail, detail)
  }
})

const say = [start('TypedMessage', { text: 'Go' }), start('SubmittedMessage', { later: false })]

test('a first message and a plan use the agent and the budget that were chosen for the start', () => {
  const chosen = overview(
    aTask(),
    start('ChoseAgent', { name: 'coder' }),
    start('TypedBudget', budget({ maxMinutes: '5' })),
  )
  const { body } = chosen.and(say).request
  assert.equal([body.agentName, body.budget.maxMinutes], ['coder', 5])
  assert.is(chosen.and(start('ClickedPlan')).request.body.budget.maxMinutes, 5)
})

test('a message or a resume that would pass over what was chosen for the start says so, and sends nothing', () => {
  const first = overview(
    aTask(),
    start('ChoseWorkflow', { name: 'ralph' }),
    start('TypedPrompt', { text: 'Go' }),
    say,
  )
  assert.equal(first.cmds, [])
  assert.match(first.page.action.detail, 'would not use the workflow and prompt')
  const afresh = overview(
    aTask({ status: { type: 'cancelled' } }),
    start('ClickedStartAfresh'),
    start('ChoseAgent', { name: 'coder' }),
  )
  const click = resume('ClickedResume', { agentName: null })
  assert.equal([afresh.and(click).cmds, afresh.and(say).cmds], [[], []])
  assert.match(afresh.and(click).page.attention.action.detail, 'Resume would not use the agent')
  assert.equal(afresh.and(start('DiscardedStart'), click).routes, ['resumeTask'])
})

test('a cancel is pending until its own reply, and holds back other actions', () => {
  const cancelling = overview(
    running,
    viewOf('task')('ClickedCancel'),
    taskEvent(completed),
    answer('history', pageOf([])),
  )
  assert.equal(cancelling.page.action, pending('cancelTask'))
  assert.equal(cancelling.and(start('ClickedStart')).cmds, [])
  assert.equal(
    cancelling.and(refuse('cancelTask', 'Over')).page.action,
    failed('cancelTask', 'Over'),
  )
})

test('a resume sends a raised budget once, keeps it after a failure, and clears it after success', () => {
  const click = resume('ClickedResume', { agentName: null })
  const resuming = overview(waiting, resume('TypedBudget', budget({ maxHandoffs: '9' })), click)
  assert.is(resuming.request.body.budget.maxHandoffs, 9)
  assert.equal(resuming.and(click).cmds, [])
  const { attention } = resuming.and(refuse('resumeTask', 'Too low')).page
  assert.equal(
    [attention.action, attention.budget.maxHandoffs],
    [failed('resumeTask', 'Too low'), '9'],
  )
  assert.equal(resuming.and(answer('resumeTask', running)).page.attention.budget, blankBudget)
})

test('a waiting task can go to another agent, be marked as done, or restart its turn', () => {
  assert.equal(overview(waiting, resume('ClickedResume', { agentName: 'codex' })).request.body, {
    agentName: 'codex',
    budget: null,
  })
  assert.equal(overview(waiting, resume('ClickedComplete')).routes, ['completeTask'])
  assert.equal(overview(running, resume('ClickedRestart')).routes, ['restartTurn'])
})

test('a task can be cancelled while its resume is pending', () => {
  assert.equal(
    overview(waiting, resume('ClickedResume', { agentName: null }), viewOf('task')('ClickedCancel'))
      .routes,
    ['cancelTask'],
  )
})

test.run()
