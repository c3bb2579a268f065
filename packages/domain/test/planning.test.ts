import { planEtag } from '@baton/shared/internal'
import { limits } from '@baton/shared/internal'
import {
  answer,
  ask,
  end,
  message,
  plan,
  send,
  somePlan,
  start,
  steps,
  story,
  submitPlan,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const reasons = (record) => record.followUps.map(({ reason }) => reason)
const planned = steps(plan, submitPlan, end())
const setPlan = (summary) => send({ type: 'SetPlan', plan: { ...somePlan, summary } })

test('a planner that submits nothing is reminded once, and then the task fails', () => {
  assert.equal(reasons(story(plan, end()).chain[0]), ['reminder'])
  assert.is(story(plan, end(), submitPlan, end()).status, 'planned')
  assert.match(story(plan, end(), end()).task.status.message, 'submitted no plan')
})

test('a plan counts once its turn has ended, and the agent that starts gets it with the answers', () => {
  assert.equal(
    [story(plan, submitPlan).status, story(plan, submitPlan).task.plan],
    ['planning', null],
  )
  const { chain } = story(plan, ask('Why?'), end(), answer('So'), submitPlan, end(), start('lead'))
  assert.is(
    chain[1].input,
    'The task\n\n## Plan\n\nA plan\n\n## Answers from the user\n\nQ: Why?\nA: So',
  )
})

test('the user may write or replace the plan, but not while an agent works', () => {
  const { status, task, told } = story(planned, setPlan('Mine'))
  assert.equal(
    [status, task.plan.summary, told('plan_edited', 'summary')],
    ['planned', 'Mine', ['Mine']],
  )
  assert.is(story(setPlan('Mine')).status, 'planned')
  assert.is(story(start('lead'), setPlan('Mine')).refusal.kind, 'conflict')
  assert.is(story(setPlan('x'.repeat(limits.promptBytes))).refusal.kind, 'too_large')
})

test('a message goes to the planner while it plans, and starts the task once the plan is there', () => {
  const during = story(plan, submitPlan, message('Shorter'), end())
  assert.equal([during.status, during.chain[1].agentName], ['planning', 'planner'])
  const afterwards = story(planned, message('Go'))
  assert.equal([afterwards.status, afterwards.chain[1].agentName], ['active', 'lead'])
})

test('a plan is replaced only by someone who has read the present one', () => {
  const setPlan = (summary, ifMatch) =>
    send({ type: 'SetPlan', plan: { ...somePlan, summary }, ifMatch })
  const first = setPlan('First', planEtag(null))
  assert.is(story(first, setPlan('Second', planEtag(null))).refusal.kind, 'stale')
  const read = planEtag(story(first).task.plan)
  for (const ifMatch of [read, `"other", W/${read}`, '*', undefined])
    assert.is(story(first, setPlan('Second', ifMatch)).task.plan.summary, 'Second')
})

test.run()
