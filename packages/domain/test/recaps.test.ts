import {
  agent,
  answer,
  ask,
  crash,
  end,
  exportAndImport,
  finish,
  forkAt,
  fromTurn,
  handOff,
  message,
  plan,
  rewrite,
  send,
  start,
  steps,
  story,
  submitPlan,
} from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { latestPrompt } from '../src/handoffs/handoff.js'
import { Fact } from '../src/task-stream/facts.js'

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
