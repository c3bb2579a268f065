import { Conversation } from '@baton/shared'
import { statusAfterEvent } from '@baton/shared/internal'
import {
  after,
  answer,
  ask,
  begin,
  cancel,
  crash,
  decides,
  end,
  failure,
  finish,
  handOff,
  limit,
  message,
  plan,
  report,
  resume,
  send,
  somePlan,
  start,
  steps,
  story,
  submitPlan,
  wants,
} from '@baton/testkit/story'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'
import { foldTask } from '../src/task-stream/evolve.js'

const reasons = (record) => record.followUps.map(({ reason }) => reason)
const chat = (...all) => toConversation(story(...all).state, 0)
const lines = ({ messages }, pane) =>
  messages.filter((it) => it.pane === pane).map((it) => `${it.agentName ?? it.role}: ${it.text}`)

/** Every status that a viewer would see, in order. */
const seen = (...all) =>
  story(...all).history.reduce(
    (so, event) => {
      const next = statusAfterEvent(so.at(-1), event)
      return next === so.at(-1) ? so : [...so, next]
    },
    ['running'],
  )

test('answers go back to the agent that asked, and a stale id or a wrong count is refused', () => {
  const asked = steps(start('lead'), handOff('coder'), end(), ask('Why?', 'How?'), end())
  assert.is(
    story(asked, send({ type: 'Answer', answers: ['a', 'b'], questionId: 'old' })).refusal.kind,
    'conflict',
  )
  assert.match(story(asked, answer('a')).refusal.detail, 'must hold 2 items')
  const { chain, status } = story(asked, answer('So', 'Thus'))
  assert.is(status, 'active')
  assert.match(chain[1].followUps[0].input, 'Q: Why?\nA: So\n\nQ: How?\nA: Thus')
  assert.match(story(asked, message('Whatever')).chain[1].followUps[0].input, 'A: Whatever')
})

test('a message during a turn is delivered once, and the task does not complete before', () => {
  const { chain, told, task } = story(
    start('lead'),
    begin,
    message('Also this'),
    finish(),
    finish(),
  )
  assert.equal(told('status_changed', 'to'), ['active', 'completed'])
  assert.is(chain[1].input.split('Also this').length, 2)
  assert.equal(task.queuedMessages, [])
  assert.equal(reasons(story(start('lead'), begin, message('And'), end()).chain[0]), ['message'])
})

test('a message outlasts a failure without starting anything, and goes with the resume', () => {
  const failed = steps(
    start('lead'),
    begin,
    message('Keep me'),
    end('', { type: 'failed', error: 'x' }),
  )
  assert.equal([story(failed).status, story(failed).task.queuedMessages], ['failed', ['Keep me']])
  assert.match(story(failed, resume()).chain[1].input, /Keep me$/)
})

test('the user and the entry agent are on the left, and handoffs and the planner on the right', () => {
  const it = chat(
    plan,
    submitPlan,
    end('Planned'),
    start('lead'),
    handOff('coder'),
    end('Asking coder'),
    finish('Coded'),
    end('Which next?'),
    message('None'),
    finish('Bye'),
  )
  assert.equal(lines(it, 'conversation').slice(1), [
    'user: The task',
    'lead: Asking coder',
    'lead: Which next?',
    'user: None',
    'lead: Bye',
  ])
  assert.equal(lines(it, 'collaboration'), [
    'user: The task',
    'planner: Planned',
    'lead: Job for coder',
    'coder: Coded',
  ])
  assert.equal([it.entryAgent, it.turnCount, it.workflowStatus], ['lead', 2, 'complete'])
  assert.is(chat(plan).entryAgent, null)
})

test('a handoff and a complete report never show as partial, and nor does a failure', () => {
  assert.equal(seen(start('lead'), handOff('coder'), end('Over to you'), end('Text'), finish()), [
    'running',
    'complete',
  ])
  assert.equal(seen(start('lead'), failure, message('Again'), cancel), [
    'running',
    'error',
    'running',
    'error',
  ])
  assert.equal(seen(start('lead'), limit(), after(30_000)), ['running'])
})

test('whatever needs the user is partial, and shows on the left under the name of who needs them', () => {
  const nested = steps(start('lead'), handOff('coder'), end())
  const cases = [
    [steps(start('lead'), end('Well?')), 'lead: Well?'],
    [steps(start('lead'), report('blocked'), end()), 'lead: It is blocked'],
    [steps(nested, ask('Which?'), end()), 'coder: Which?'],
    [steps(nested, wants('ls')), 'coder: coder wants to use Bash: ls'],
    [
      steps(start('lead', { budget: { maxHandoffs: 1 } }), handOff('coder'), end()),
      'lead: The task has reached its budget',
    ],
  ]
  for (const [all, last] of cases) {
    assert.is(chat(all).workflowStatus, 'partial')
    assert.match(lines(chat(all), 'conversation').at(-1), last)
  }
})

test('a message is queued until it is delivered, and shows once', () => {
  const marks = (...all) =>
    chat(start('lead'), begin, message('More'), ...all)
      .messages.filter((it) => it.text === 'More')
      .map((it) => it.queued)
  assert.equal([marks(), marks(end())], [[true], [false]])
})

test('a queued message shows where it was delivered, and one that is taken back never is', () => {
  const queued = steps(start('lead'), begin, message('More'))
  assert.equal(lines(chat(queued, end('First'), end('Second')), 'conversation').slice(1), [
    'lead: First',
    'user: More',
    'lead: Second',
  ])
  const withdrawn = steps(
    queued,
    cancel,
    send({ type: 'WithdrawMessages' }),
    end(),
    message('Instead'),
  )
  assert.not.match(story(withdrawn).chain[1].input, 'More')
  assert.equal(
    [chat(withdrawn).messages.find((it) => it.text === 'More').kind, chat(withdrawn).turnCount],
    ['withdrawn', 2],
  )
})

test('the pipeline shows each agent as pending, active or completed', () => {
  const { pipeline } = chat(
    start('lead'),
    handOff('a'),
    handOff('b'),
    handOff('c'),
    end(),
    finish(),
    begin,
  )
  assert.equal(
    pipeline.map((it) => `${it.agentName} ${it.state}`),
    ['lead active', 'a completed', 'b active', 'c pending'],
  )
})

test("in any story the conversation's status agrees with the task's", () => {
  const expected = {
    pending: 'running',
    planning: 'running',
    active: 'running',
    quota: 'running',
    completed: 'complete',
    failed: 'error',
    cancelled: 'error',
  }
  const anyStep = fc.constantFrom(
    ...[
      plan,
      start('lead'),
      start('lead', { budget: { maxHandoffs: 2 } }),
      answer('a'),
      message('m'),
      resume(),
      cancel,
    ],
    ...[send({ type: 'SetPlan', plan: somePlan }), send({ type: 'Complete' }), after(61_000)],
    ...[
      send({ type: 'DecidePermission', permissionId: 'p', decision: 'once', reason: null }),
      wants('ls'),
    ],
    ...[
      handOff('coder'),
      ask('?'),
      submitPlan,
      report(),
      end('Text'),
      end(),
      crash,
      failure,
      limit(),
    ],
  )
  const holds = (all) => {
    const { status, entries } = story(...all)
    const conversation = toConversation(foldTask(entries), 0)
    assert.is(conversation.workflowStatus, expected[status] ?? 'partial', status)
    assert.ok(Conversation.is(conversation))
  }
  fc.assert(fc.property(fc.array(anyStep, { maxLength: 25, size: 'max' }), holds), {
    seed: 9,
    numRuns: 1500,
  })
})

test('asking for what is new gives the whole conversation filtered by seq, from any place', () => {
  const withdraw = send({ type: 'WithdrawMessages' })
  const anyStep = fc.constantFrom(
    ...[message('one'), message('two'), withdraw, withdraw, answer('a'), resume(), cancel, plan],
    ...[begin, handOff('coder'), ask('?'), submitPlan, wants('ls'), decides('once')],
    ...[end('Text'), end('Text'), finish(), crash, failure],
  )
  let storiesWithWithdrawal = 0
  const holds = (all) => {
    const { state } = story(start('lead'), ...all)
    const whole = toConversation(state, 0)
    if (whole.messages.some(({ kind }) => kind === 'withdrawn')) storiesWithWithdrawal += 1
    for (let afterSeq = 0; afterSeq <= state.seq; afterSeq++)
      assert.equal(toConversation(state, afterSeq), {
        ...whole,
        messages: whole.messages.filter(({ seq }) => seq > afterSeq),
      })
  }
  fc.assert(fc.property(fc.array(anyStep, { maxLength: 40, size: 'max' }), holds), {
    seed: 11,
    numRuns: 300,
  })
  assert.ok(storiesWithWithdrawal > 30, `${storiesWithWithdrawal} stories`)
})

test.run()
