import { Conversation } from '@baton/shared'
import { statusAfterEvent } from '@baton/shared/internal'
import {
  after,
  answer,
  ask,
  begin,
  cancel,
  crash,
  end,
  finish,
  fromTurn,
  handOff,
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
} from '@baton/testkit/story'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'
import { foldTask } from '../src/task-stream/evolve.js'

const chat = (...all) => toConversation(story(...all).state, 0)
const lines = ({ messages }, pane) =>
  messages.filter((it) => it.pane === pane).map((it) => `${it.agentName ?? it.role}: ${it.text}`)
const wants = fromTurn({ type: 'RequestPermission', permissionId: 'p', tool: 'Bash', detail: 'ls' })
const failure = end('', { type: 'failed', error: 'It broke' })
const limit = end('', { type: 'quota', error: 'A limit', retryAt: null, fallback: null })

/** Every status that a viewer would see, in order. */
const seen = (...all) =>
  story(...all).history.reduce(
    (so, event) => {
      const next = statusAfterEvent(so.at(-1), event)
      return next === so.at(-1) ? so : [...so, next]
    },
    ['running'],
  )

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
  assert.equal(seen(start('lead'), limit, after(30_000)), ['running'])
})

test('whatever needs the user is partial, and shows on the left under the name of who needs them', () => {
  const nested = steps(start('lead'), handOff('coder'), end())
  const cases = [
    [steps(start('lead'), end('Well?')), 'lead: Well?'],
    [steps(start('lead'), report('blocked'), end()), 'lead: It is blocked'],
    [steps(nested, ask('Which?'), end()), 'coder: Which?'],
    [steps(nested, wants), 'coder: coder wants to use Bash: ls'],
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
      wants,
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
      limit,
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

test.run()
