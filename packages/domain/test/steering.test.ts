import {
  after,
  answer,
  asksInTurn,
  attach,
  begin,
  cancel,
  crash,
  end,
  exportAndImport,
  failure,
  finish,
  finishStep,
  forkAt,
  fromTurn,
  handOff,
  inHandoff,
  journal,
  keepsSession,
  message,
  openParallel,
  report,
  resume,
  runAgent,
  send,
  start,
  startWorkflow,
  steer,
  steps,
  stopped,
  story,
  takesSteers,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'
import { inboxOf } from '../src/handoffs/queries.js'
import { handoffMarkers } from '../src/task-stream/markers.js'

const running = steps(start('lead'), keepsSession)
const nested = steps(running, handOff('coder'), end(), keepsSession)

/** Each prompt on record that has the text, as its handoff and its reason. */
const deliveries = ({ chain }, text = 'Not that file') =>
  chain.flatMap(({ input, followUps }, index) =>
    [{ input, reason: 'first' }, ...followUps]
      .filter((it) => it.input.includes(text))
      .map(({ reason }) => `${index} ${reason}`),
  )

const notThat = steer('Not that file')
const waitingSeq = (world, position) => world.state.queuedMessages[position].seq
const edit = (position, text) => (world) =>
  send({ type: 'EditMessage', messageSeq: waitingSeq(world, position), text })(world)
const withdraw = (position) => (world) =>
  send({ type: 'WithdrawMessages', messageSeq: waitingSeq(world, position) })(world)

test('a message sent now joins the turn, and shows as delivered only once the program has it', () => {
  const shown = ({ state }) => {
    const { queued, steers, deliveredTo } = toConversation(state, 0).messages.at(-1)
    return [queued, steers, deliveredTo]
  }
  const offered = story(running, notThat)
  assert.equal([deliveries(offered), shown(offered)], [[], [true, true, null]])
  const taken = story(running, notThat, takesSteers, takesSteers)
  assert.equal([deliveries(taken), shown(taken)], [['0 steer'], [false, true, 0]])
  const ended = story(running, notThat, takesSteers, finish())
  assert.equal(
    [deliveries(ended), ended.status, ended.chain[0].turns.length],
    [['0 steer'], 'completed', 1],
  )
})

test('a message that misses its turn gets the next one, and a report from before it does not count', () => {
  const missed = steps(running, notThat, finish())
  assert.equal([deliveries(story(missed)), story(missed).status], [['0 steer'], 'active'])
  assert.is(story(missed).request.prompt, 'Not that file')
  assert.is(story(missed, end('Right')).status, 'no_report')
})

test('a confirmation that comes after the turn has ended is refused', () => {
  const { seq } = story(running, notThat).task.pendingMessages[0]
  const late = send({ type: 'NoteSteer', handoffIndex: 0, attempt: 1, messageSeq: seq })
  const told = story(running, notThat, end(), begin, late)
  assert.equal([told.refusal.detail, deliveries(told)], ['That turn is over.', ['0 steer']])
})

test('an agent that is steered after its report may report again', () => {
  const told = story(
    running,
    report(),
    notThat,
    takesSteers,
    after(61_000),
    report('blocked'),
    end(),
  )
  assert.equal([told.status, told.chain[0].turns.length], ['blocked', 1])
})

test('after a crash the new turn is offered the message, unless the old one had taken it', () => {
  const offers = ({ state }) =>
    inboxOf(state, { handoffIndex: 0, attempt: 2 }, 0).map((it) => it.input)
  assert.equal(offers(story(running, notThat, crash, begin)), ['Not that file'])
  assert.equal(deliveries(story(running, notThat, crash, begin, takesSteers, finish())), [
    '0 steer',
  ])
  const taken = story(running, notThat, takesSteers, crash, begin)
  assert.equal([offers(taken), deliveries(taken)], [[], ['0 steer']])
})

test('a message sent now goes to the nested agent that is running, and one for later to the lead', () => {
  const told = story(nested, notThat, message('Then test'), takesSteers, finish())
  assert.equal(
    [deliveries(told), deliveries(told, 'Then test')],
    [['1 steer'], ['0 handoff_result']],
  )
  assert.equal(deliveries(story(nested, notThat, finish())), ['1 steer'])
  assert.equal(deliveries(story(nested, notThat, failure)), ['0 handoff_result'])
})

test('among several running agents one must be picked, and it must exist', () => {
  const parallel = steps(
    startWorkflow(),
    openParallel('left'),
    runAgent('a', 'left'),
    runAgent('b'),
    inHandoff(0, begin),
    inHandoff(1, begin),
  )
  assert.match(story(parallel, notThat).refusal.detail, 'Pick one with handoffIndex: 0 (a), 1 (b)')
  const toB = steer('Not that file', { handoffIndex: 1 })
  assert.equal(
    deliveries(story(parallel, toB, inHandoff(0, takesSteers), inHandoff(1, takesSteers))),
    ['1 steer'],
  )
  assert.is(story(parallel, steer('Hi', { handoffIndex: 2 })).refusal.kind, 'unusable')
  assert.is(story(parallel, message('Hi', 'lead', { handoffIndex: 1 })).refusal.kind, 'malformed')
})

test("a message for a step that fails goes to the task's own agent when the workflow ends", () => {
  const ends = steps(finishStep, journal({ type: 'RunEnded', error: null }))
  assert.equal(deliveries(story(startWorkflow(), runAgent('a'), begin, notThat, failure, ends)), [
    '1 first',
  ])
})

test('with no turn to join, a message sent now is a message like any other', () => {
  assert.equal(deliveries(story(running, end('Hi'), notThat)), ['1 first'])
})

test('a message that a cancel or an import cut off waits, and goes once with the resume', () => {
  for (const cutOff of [steps(cancel, stopped), exportAndImport()]) {
    const { status, task, effects } = story(running, notThat, cutOff)
    assert.equal(
      [status, task.pendingMessages.map((it) => it.steers), effects],
      ['cancelled', [null], []],
    )
    const resumed = story(running, notThat, cutOff, resume())
    assert.equal([deliveries(resumed), resumed.task.queuedMessages], [['1 first'], []])
  }
})

test('a fork has the messages from before its handoff began, and none from after', () => {
  const both = steps(
    running,
    steer('Early'),
    takesSteers,
    handOff('coder'),
    end(),
    begin,
    notThat,
    takesSteers,
  )
  const forked = story(both, forkAt(1))
  assert.equal(
    [deliveries(forked, 'Early'), deliveries(forked), forked.task.queuedMessages],
    [['0 steer'], [], []],
  )
})

test('one waiting message can be edited or taken back, and only its last text is sent', () => {
  const queued = steps(running, message('One'), message('Two'), message('Three'))
  const told = story(queued, edit(1, 'Zwei'), withdraw(0), end())
  assert.is(told.request.prompt, 'Zwei\n\nThree')
  assert.equal(
    toConversation(told.state, 0)
      .messages.slice(1)
      .map(({ kind, text }) => `${kind} ${text}`),
    ['withdrawn One', 'message Zwei', 'message Three'],
  )
})

test('a message that was delivered, or is on its way into a turn, cannot be changed', () => {
  const messageSeq = story(running).state.seq + 1
  for (const command of [{ type: 'EditMessage', text: 'Other' }, { type: 'WithdrawMessages' }]) {
    const change = send({ ...command, messageSeq })
    assert.match(
      story(running, message('One'), end(), change).refusal.detail,
      'may just have been given it',
    )
    assert.match(story(running, notThat, change).refusal.detail, 'can no longer be changed')
  }
})

test("each steering is one event of the activity, in the user's own words", () => {
  const events = ({ state, entries }) =>
    handoffMarkers(state, entries)
      .filter(({ type }) => type === 'user')
      .map(({ content, handoffIndex, phaseIndex }) => [content, handoffIndex, phaseIndex])
  assert.equal(
    events(
      story(
        running,
        attach('a.png'),
        steer('One'),
        takesSteers,
        steer('Two'),
        steer('Three'),
        message('Later'),
        end(),
        end(),
      ),
    ),
    [
      ['One', 0, null],
      ['Two\n\nThree', 0, null],
    ],
  )
  assert.equal(events(story(startWorkflow(), runAgent('a'), begin, steer('One'), takesSteers)), [
    ['One', 0, 0],
  ])
})

test("a program's own question waits with its options, and the same turn gets one answer to each", () => {
  const asked = steps(running, asksInTurn('Why?', 'How?'))
  assert.equal(
    [story(asked).status, story(asked).task.questionOptions.length],
    ['awaiting_input', 2],
  )
  const answers = ({ state }) =>
    inboxOf(state, { handoffIndex: 0, attempt: 1 }, 0).map((it) => it.answers)
  assert.equal(answers(story(asked, answer('So', 'Thus'))), [['So', 'Thus']])
  assert.equal(answers(story(asked, message('You choose'))), [['You choose', '']])
  assert.equal(deliveries(story(asked, answer('So', 'Thus'), finish()), 'A: Thus'), ['0 answers'])
  assert.is(story(asked, notThat).status, 'awaiting_input')
  assert.is(
    story(asked, fromTurn({ type: 'WithdrawQuestion', questionId: 'own' })).status,
    'active',
  )
})

test("a program's own question outlives a crash, and its answer begins a new turn", () => {
  const lost = steps(running, asksInTurn('Why?'), crash)
  assert.equal([story(lost).status, story(lost).effects], ['awaiting_input', []])
  assert.match(story(lost, answer('So')).request.prompt, 'Q: Why?\nA: So')
})

test('an answer is repeated after a crash, since the program may not have been given it', () => {
  const { request } = story(running, asksInTurn('Why?'), answer('So'), crash)
  assert.is(request.prompt.split('Q: Why?\nA: So').length, 2)
})

test("what an agent is told during a turn counts towards the task's size", () => {
  const added = (...all) =>
    story(running, ...all).state.recordedBytes - story(running).state.recordedBytes
  assert.is(added(notThat, takesSteers), 'Not that file'.length)
  assert.is(
    added(asksInTurn('Why?'), answer('So')),
    'The user has answered.\n\nQ: Why?\nA: So'.length,
  )
})

test.run()
