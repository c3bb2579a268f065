import { unknownUsage } from '@baton/shared/internal'
import {
  after,
  agent,
  answer,
  ask,
  begin,
  BEGINNING,
  cancel,
  crash,
  decides,
  end,
  exportAndImport,
  failure,
  finish,
  forkAt,
  fromTurn,
  handOff,
  keepsSession,
  limit,
  message,
  plan,
  report,
  resume,
  rewrite,
  send,
  start,
  steps,
  stopped,
  story,
  submitPlan,
  wants,
} from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { latestPrompt } from '../src/handoffs/handoff.js'
import { inboxOf } from '../src/handoffs/queries.js'
import { Fact } from '../src/task-stream/facts.js'

const reasons = (record) => record.followUps.map(({ reason }) => reason)
const waitMs = ({ task, nowMs }) => Date.parse(task.status.until) - nowMs

test('a caller that finishes after its callee keeps its own handoffIndex', () => {
  const { told } = story(start('lead'), handOff('coder'), end(), finish('four'), finish('seventy'))
  assert.equal(told('agent_handoff_started', 'handoffIndex'), ['0', '1'])
  assert.equal(told('agent_handoff_completed', 'handoffIndex'), ['1', '0'])
  assert.equal(told('agent_handoff_completed', 'outputLength'), ['4', '7'])
  assert.equal(told('status_changed', 'to'), ['active', 'completed'])
})

test('several calls run in order and return together, even to one agent twice', () => {
  const { chain, told } = story(
    start('lead'),
    handOff('coder', 'one'),
    handOff('coder', 'two'),
    end(),
    finish('first result'),
    failure,
  )
  assert.equal(
    chain.map((it) => [it.input, it.parentIndex]),
    [
      ['The task', null],
      ['one', 0],
      ['two', 0],
    ],
  )
  assert.equal(told('agent_handoff_completed', 'handoffIndex'), ['1', '2'])
  assert.equal(reasons(chain[0]), ['handoff_result'])
  assert.match(chain[0].followUps[0].input, /first result[^]*coder failed\n\nCause: It broke/)
})

test('a turn may use one kind of deciding call, and only those of its role', () => {
  assert.match(
    story(start('lead'), handOff('coder'), report()).refusal.detail,
    'already called handoff',
  )
  assert.match(
    story(start('lead'), submitPlan).refusal.detail,
    'only for an agent that was asked to plan',
  )
  assert.match(story(plan, handOff('coder')).refusal.detail, 'Use submit_plan')
})

test('handoffs nest eight deep and no further', () => {
  const nest = Array(8).fill(steps(handOff('deep'), end()))
  assert.is(story(start('lead'), ...nest).chain.length, 9)
  assert.match(story(start('lead'), ...nest, handOff('deep')).refusal.detail, 'at most 8')
})

test('a recorded call stands after a crash, an error exit or the grace, and runs once', () => {
  const called = steps(start('lead'), handOff('coder'))
  assert.is(story(called, after(59_999)).effects[0].mustStop, false)
  assert.is(story(called, after(60_000)).effects[0].mustStop, true)
  for (const ending of [{ type: 'crashed' }, { type: 'failed', error: 'x' }, { type: 'stopped' }]) {
    const { chain } = story(called, end('', ending), finish())
    assert.equal([chain.length, reasons(chain[0])], [2, ['handoff_result']])
  }
})

test('three crashes with no finished turn between them wait for the user', () => {
  assert.is(story(start('lead'), crash, stopped, stopped, crash).status, 'active')
  assert.is(
    story(start('lead'), crash, crash, ask('?'), end(), answer('!'), crash).status,
    'active',
  )
  assert.is(story(start('lead'), crash, crash, crash).status, 'interrupted')
  assert.is(story(start('lead'), crash, crash, crash, resume(), crash).status, 'active')
})

test('a result from a stale attempt is refused', () => {
  const late = {
    type: 'EndTurn',
    handoffIndex: 0,
    attempt: 1,
    ending: { type: 'finished' },
    output: 'late',
    usage: unknownUsage,
    snapshot: null,
  }
  const { refusal, chain } = story(start('lead'), crash, begin, send(late))
  assert.equal([refusal.kind, chain[0].output], ['conflict', ''])
})

test('what a handoff had not heard when it was cut short goes to the one that carries on', () => {
  const calls = steps(start('lead'), keepsSession, handOff('a'), handOff('b'), handOff('c'), end())
  const { input } = story(calls, finish('result of a'), cancel, resume()).chain[3]
  assert.match(input, /result of a[^]*b cancelled[^]*did not run, to: c/)
  const retry = story(
    start('lead'),
    keepsSession,
    end(),
    message('FIRST'),
    failure,
    message('again'),
  )
  assert.match(retry.chain[2].input, /FIRST[^]*again$/)
})

test('asking again and again renews no grace, and an overlong report is refused', () => {
  const asking = story(start('lead'), ask('1'), after(40_000), ask('2'), after(20_000))
  assert.is(asking.effects[0].mustStop, true)
  const long = { status: 'failed', summary: 'x'.repeat(2_000_000), blockedReason: null }
  const { refusal } = story(
    start('lead'),
    fromTurn({ type: 'RecordIntent', intent: { type: 'report', report: long } }),
  )
  assert.match(refusal.detail, 'at most 1024 KiB')
})

test('a limit pauses until its time, then tries again by itself, each time later', () => {
  const paused = story(start('lead'), limit())
  assert.equal(
    [paused.status, paused.effects.map((it) => it.atMs - BEGINNING)],
    ['quota', [30_000]],
  )
  assert.is(story(start('lead'), limit(), after(29_999)).status, 'quota')
  assert.is(story(start('lead'), limit(), after(30_000)).chain[0].followUps[0].reason, 'quota')
  assert.is(waitMs(story(start('lead'), limit(), after(30_000), limit())), 60_000)
  assert.is(
    waitMs(story(start('lead'), limit({ retryAt: '2030-01-01T05:00:00.000Z' }))),
    5 * 3_600_000,
  )
})

test('a fallback takes over the same job under the same caller, which hears only of it', () => {
  const { chain, status } = story(
    start('lead'),
    handOff('a', 'The job'),
    end(),
    limit({ fallback: agent('b') }),
    finish('From b'),
    finish(),
  )
  assert.equal(
    chain.slice(1).map((it) => [it.agentName, it.parentIndex, it.input, it.outcome]),
    [
      ['a', 0, 'The job', 'cancelled'],
      ['b', 0, 'The job', 'finished'],
    ],
  )
  assert.match(chain[0].followUps[0].input, 'From b')
  assert.not.match(chain[0].followUps[0].input, /A limit|## a /)
  assert.is(status, 'completed')
})

test("two agents that are each other's fallback pause, and the user can name a third", () => {
  const both = steps(
    start('a'),
    ask('Why?'),
    end(),
    answer('So'),
    limit({ fallback: agent('b') }),
    limit({ fallback: agent('a') }),
  )
  assert.equal([story(both).status, story(both).chain.length], ['quota', 2])
  const { chain, status } = story(both, resume({ takeover: agent('c') }))
  assert.equal([status, chain[2].agentName], ['active', 'c'])
  assert.match(chain[2].input, /The task[^]*A: So[^]*take it over/)
})

const inbox = ({ state }, afterSeq = 0, attempt = 1) =>
  inboxOf(state, { handoffIndex: 0, attempt }, afterSeq)

test("a turn's inbox holds its decisions in order, from any place on", () => {
  const world = story(
    start('lead'),
    wants('a', 'p'),
    wants('b', 'q'),
    decides('deny', 'q', 'No'),
    decides('once', 'p'),
  )
  const [first, second] = inbox(world)
  assert.equal(first, {
    type: 'permission_decided',
    seq: first.seq,
    permissionId: 'q',
    decision: 'deny',
    reason: 'No',
    byUser: true,
  })
  assert.equal([second.permissionId, second.decision], ['p', 'once'])
  assert.equal([inbox(world, first.seq), inbox(world, second.seq)], [[second], []])
  assert.is(inbox(story(start('lead', { unattended: true }), wants('a')))[0].byUser, false)
})

test('a turn that must stop or is over finds only a stop in its inbox, and the next finds nothing', () => {
  const decided = steps(start('lead'), wants('a'), decides('once'))
  for (const step of [
    cancel,
    send({ type: 'RestartTurn', handoffIndex: null }),
    end(),
    steps(crash, begin),
  ]) {
    const world = story(decided, step)
    assert.equal(inbox(world), [{ type: 'stop', seq: world.state.seq }])
  }
  assert.equal(inbox(story(decided, crash, begin), 0, 2), [])
})

test('a reply continues the conversation: in the program if it can, else from the record', () => {
  const kept = story(start('lead'), keepsSession, end('Hello'), message('More'))
  assert.equal([kept.chain[1].input, kept.state.openHandoffs[0].session], ['More', 's1'])
  assert.match(
    story(start('lead'), end('Hello'), message('More')).chain[1].input,
    /The task[^]*Hello[^]*More$/,
  )
  const lost = story(
    start('lead'),
    keepsSession,
    end('Hello'),
    message('More'),
    end('', { type: 'forgot' }),
  )
  assert.equal([reasons(lost.chain[1]), lost.state.openHandoffs[0].session], [['rebuilt'], null])
  assert.match(lost.chain[1].followUps[0].input, /The task[^]*Hello[^]*More/)
})

test('a rebuilt context tells each message once, and never passes the limit of a prompt', () => {
  const chat = (output) =>
    story(start('lead'), ...Array(6).fill(steps(end(output), message('More'))))
  assert.is(chat('Hello').chain[6].input.split('The task').length, 2)
  const { input } = chat('é'.repeat(1_000_000)).chain[6]
  assert.ok(Buffer.byteLength(input) <= 4 * 1024 * 1024)
  assert.match(input, /The task[^]*messages left out[^]*More$/)
})

const prompts = ({ chain }) =>
  chain.flatMap((it) => [it, ...it.followUps].map(({ input }) => input))
const throughJson = rewrite((entries) =>
  JSON.parse(JSON.stringify(entries)).map((entry) => ({
    ...entry,
    fact: Fact.decode(entry.fact).right,
  })),
)
const rewriteFacts = (change) =>
  rewrite((entries) => entries.map((entry) => ({ ...entry, fact: change(entry.fact) })))
const chatOf = (count, length) =>
  steps(
    ...Array.from({ length: count }, (_, n) =>
      steps(end(`Reply ${n} `.padEnd(length, 'é')), message(`Message ${n} `.padEnd(length, '"'))),
    ),
  )

test('a recap is stored by reference, so ten times the messages take about ten times the space', () => {
  const storedSize = (count) =>
    JSON.stringify(story(start('lead'), chatOf(count, 4000)).entries).length
  const ratio = storedSize(60) / storedSize(6)
  assert.ok(ratio > 8 && ratio < 11, `${ratio} times`)
  assert.match(story(start('lead'), chatOf(60, 4000)).chain[60].input, /Reply 0 [^]*Message 59 /)
})

test('every prompt reads back as it was sent, cut or whole, after JSON, in a fork and after an import', () => {
  const codex = agent('lead', { provider: 'codex' })
  for (const [length, isCut] of [
    [50, false],
    [150_000, true],
  ]) {
    const sent = []
    const noteSent = (world) => (sent.push(latestPrompt(world.state.openHandoffs[0])), world)
    const says = (text) => send({ type: 'SendMessage', text, recipient: E.right(codex) })
    const rounds = [...'abcd'].flatMap((letter) => [
      end(`é${letter}`.repeat(length)),
      says(letter),
      noteSent,
      crash,
      noteSent,
    ])
    const chat = story(start('lead', { agent: codex }), noteSent, ...rounds)
    assert.is(/left out[^]*Cut to fit/.test(sent.at(-1)), isCut)
    const readBack = (step) => prompts(story(() => chat, step))
    const isAsSent = (all) => all.map((prompt, index) => prompt === sent[index])
    assert.equal(isAsSent(readBack(throughJson)), Array(9).fill(true))
    assert.equal(isAsSent(readBack(exportAndImport())), Array(9).fill(true))
    assert.equal(isAsSent(readBack(steps(forkAt(4), throughJson))), Array(8).fill(true))
  }
})

// Stored facts are read back through the wording below. If a test of it fails, the record of every
// existing task has changed, so restore the wording.
test('the wording of a recap never changes', () => {
  assert.is(
    story(start('lead'), end('Hello'), message('More')).chain[1].input,
    'This is the conversation so far.\n\n' +
      '<to-you>\nThe task\n</to-you>\n\n' +
      '<from-you>\nHello\n</from-you>\n\n' +
      'That was the conversation so far. What follows is new.\n\n' +
      'More',
  )
})

test('a stored recap that cuts a message never splits a character, and its wording never changes', () => {
  const recapParts = ['Before', { from: 1, to: 2, maxBytes: 5 }, 'After']
  const { chain } = story(
    start('lead'),
    end('éééé'),
    message('More'),
    rewriteFacts((fact) => (fact.recapParts ? { ...fact, recapParts } : fact)),
  )
  assert.is(
    chain[1].input,
    'Before\n\n<from-you>\néé\n[Cut to fit the prompt.]\n</from-you>\n\nAfter\n\nMore',
  )
})

test('the wording of a tool call in a transcript never changes', () => {
  const firstSaid = (...all) =>
    /<from-you>\n([^]*?)\n<\/from-you>/.exec(
      prompts(story(...all)).findLast((it) => it.includes('<from-you>')),
    )[1]
  assert.is(
    firstSaid(start('lead'), finish(), message('More')),
    '[Reported complete] It is complete',
  )
  assert.is(
    firstSaid(start('lead'), handOff('coder', 'Do it'), end(), finish()),
    '[Handed off to coder] Do it',
  )
  assert.is(
    firstSaid(start('lead'), ask('Why?', 'How?'), end(), answer('a', 'b')),
    '[Asked the user] Why?\nHow?',
  )
  assert.is(
    firstSaid(plan, submitPlan, message('More', 'planner'), end()),
    '[Submitted a plan] {"summary":"A plan","requirements":[],"acceptanceCriteria":[],"steps":[],"assignedAgent":null}',
  )
})

test("the form of an event-stream program's context never changes", () => {
  const program = agent('program', { provider: 'event-stream' })
  const replies = (nodeIndex, output) =>
    steps(
      fromTurn({
        type: 'StartNode',
        node: { id: 'n', name: 'Front' },
        input: '',
        parentIndex: null,
        canBeEntry: true,
      }),
      fromTurn({ type: 'StopNode', nodeIndex, output, error: null, reportedByProgram: true }),
      end(output),
    )
  const says = (text) => send({ type: 'SendMessage', text, recipient: E.right(program) })
  const chat = steps(
    start('program', { agent: program }),
    replies(1, 'Say "é"'),
    says('Two'),
    replies(3, 'Fine'),
    says('Three'),
  )
  for (const step of [steps(), throughJson, forkAt(4), exportAndImport()])
    assert.equal(
      [0, 2, 4].map((index) => story(chat, step).chain[index].instructions),
      [
        '',
        '{"entry_agent":"Front","turns":[{"role":"human","content":"The task"},{"role":"entry_agent","content":"Say \\"é\\""}]}',
        '{"entry_agent":"Front","turns":[{"role":"human","content":"The task"},{"role":"entry_agent","content":"Say \\"é\\""},' +
          '{"role":"human","content":"Two"},{"role":"entry_agent","content":"Fine"}]}',
      ],
    )
})

test('a fact of format 1, which holds its recap in full, reads the same and can be continued', () => {
  const chat = steps(start('lead'), chatOf(2, 20), crash)
  const sent = prompts(story(chat))
  const inFull = rewriteFacts(({ recapParts, ...fact }) => {
    if (recapParts === undefined) return fact
    return Fact.decode({ ...fact, recap: sent.shift().slice(0, -fact.news.length) }).right
  })
  const old = story(chat, inFull)
  assert.equal(old.entries.filter(({ fact }) => fact.recap).length, 3)
  assert.equal(old.chain, story(chat).chain)
  assert.equal(story(() => old, chatOf(1, 20)).chain, story(chat, chatOf(1, 20)).chain)
})

test.run()
