import { Conversation, Task } from '@baton/shared'
import {
  after,
  ask,
  asksInTurn,
  attachTerminal,
  begin,
  cancel,
  commit,
  crash,
  detachTerminal,
  editsByHand,
  exportAndImport,
  failure,
  forkAt,
  handOff,
  interrupt,
  limit,
  messageWith,
  report,
  resume,
  rewindTo,
  send,
  start,
  stopped,
  story,
  takesSteers,
  turn,
  undoRewind,
  wants,
} from '@baton/testkit/story'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'
import { foldTask } from '../src/task-stream/evolve.js'
import { Fact } from '../src/task-stream/facts.js'
import { toTask, toTaskForAgents } from '../src/task-stream/views.js'

/** Each step gets a word of its own, such as `<7>`, to use as its text. */
const always = (...all) => all.map((step) => () => step)

const changeFirst = (command) => (world) =>
  send({ ...command, messageSeq: world.state.queuedMessages[0]?.seq ?? 0 })(world)

const fromUser = [
  (word) => messageWith({}, word),
  (word) => messageWith({}, `/${word}`, 'lead', { typed: true }),
  (word) => messageWith({}, word, 'lead', { when: 'now' }),
  (word) => messageWith({}, word, 'lead', { when: 'now', typed: true }),
  (word) => messageWith({ model: word }, word, 'lead', { when: 'after_turn' }),
  (word) => messageWith({ provider: 'codex' }, word),
  (word) => changeFirst({ type: 'EditMessage', text: word }),
  ...always(changeFirst({ type: 'WithdrawMessages' }), interrupt, interrupt, cancel, resume()),
  ...always(...[0, 1, 2, 3].map(rewindTo), undoRewind, undoRewind),
]

const fromAgents = [
  ...[turn, turn, turn, turn].map((step) => (word) => step(word)),
  (word) => turn(word, { checkpoint: null }),
  (word) => turn(word, { during: [report()] }),
  (word) => turn(word, { during: [handOff('coder', word)] }),
  ...always(
    begin,
    begin,
    takesSteers,
    takesSteers,
    report(),
    ask('?'),
    asksInTurn('?'),
    wants('ls'),
  ),
  ...always(stopped, crash, failure, limit(), after(61_000)),
]

const fromElsewhere = [
  ...always(attachTerminal('terminal'), detachTerminal(), editsByHand(commit(2), 'a.ts')),
  (word) => detachTerminal([[`typed ${word}`, `reply ${word}`]]),
  ...always(forkAt(1), exportAndImport()),
]

const inAnyStory = (makers, numRuns, check) => {
  const anySteps = fc.array(fc.nat(makers.length - 1), {
    minLength: 10,
    maxLength: 40,
    size: 'max',
  })
  const holds = (picks) =>
    check([start('lead'), ...picks.map((pick, at) => makers[pick](`<${at}>`))])
  fc.assert(fc.property(anySteps, holds), { seed: 16, numRuns, includeErrorInReport: true })
}

const factsOf = ({ entries }, ...types) => entries.filter(({ fact }) => types.includes(fact.type))

/** A repeated request, which says that it is one, is not a delivery. */
const REPEAT = 'You were working on this:'

test('in any story each message is pending, taken back or delivered once, and the log refolds', () => {
  const seen = new Set()
  inAnyStory([...fromUser, ...fromAgents, ...fromElsewhere], 150, (all) => {
    const told = story(...all)
    const { state, task, entries, effects } = told
    const conversation = toConversation(state, 0)
    const prompts = factsOf(told, 'HandoffOpened', 'TurnQueued', 'SteerDelivered').map(
      ({ seq, fact }) => ({ seq, text: fact.news ?? fact.input }),
    )
    for (const { seq } of factsOf(told, 'MessageSent')) {
      const [shown, ...more] = conversation.messages.filter((it) => it.seq === seq)
      assert.equal(more, [])
      assert.is(
        shown.queued,
        task.pendingMessages.some((it) => it.seq === seq),
      )
      const [first, ...later] = prompts.filter(({ text }) => text.includes(shown.text))
      assert.is(first?.seq, shown.queued || shown.kind === 'withdrawn' ? undefined : shown.place)
      assert.equal(
        later.filter(({ text }) => !text.includes(REPEAT)),
        [],
      )
    }
    if (task.status.type === 'active') assert.ok(effects.length > 0, 'work is due')
    if (state.terminal) assert.equal([told.status, effects], ['attached', []])
    const chatStatus = {
      active: 'running',
      quota: 'running',
      completed: 'complete',
      failed: 'error',
      cancelled: 'error',
    }
    if (!state.imported)
      assert.is(conversation.workflowStatus, chatStatus[told.status] ?? 'partial')
    const stored = JSON.parse(JSON.stringify(entries)).map((it) => ({
      ...it,
      fact: Fact.decode(it.fact).right,
    }))
    assert.equal(toTask(foldTask(stored)), task)
    assert.ok(Task.is(task) && Conversation.is(conversation))
    for (const { fact } of entries) seen.add(fact.type)
  })
  for (const type of [
    'SteerDelivered',
    'MessageEdited',
    'Rewound',
    'TerminalDetached',
    'Forked',
    'Imported',
  ])
    assert.ok(seen.has(type), type)
})

test('in any story an agent is told nothing of rewound work, and only typed text may be expanded', () => {
  let turnsAfterRewind = 0
  const check = (all) => {
    // What each of the programs' conversations holds, by session and by checkpoint.
    const memories = new Map()
    const remembered = ({ session, forkAt }) => memories.get(forkAt ?? session) ?? []
    all.reduce((before, step) => {
      const told = story(() => step(before))
      for (const { fact } of told.entries.slice(before.entries.length)) {
        if (fact.type === 'SessionNoted') memories.set(fact.session, remembered(before.request))
        if (fact.type !== 'TurnEnded' || !fact.output) continue
        const noted = factsOf(told, 'SessionNoted').findLast(
          (it) => it.fact.handoffIndex === fact.handoffIndex,
        )
        const session = noted?.fact.session ?? before.request.session
        const memory = [...memories.get(session), fact.output]
        memories.set(session, memory).set(`after ${fact.output}`, memory)
      }
      const { request, chain, state } = told
      if (!request) return told
      const readable = toTaskForAgents(state).agentChain.filter((it) => !it.rewound)
      const known = JSON.stringify([
        request.prompt,
        request.instructions,
        remembered(request),
        readable.map((it) => [it.input, it.output]),
      ])
      const rewoundWords = factsOf(told, 'TurnEnded').flatMap(({ fact }) =>
        chain[fact.handoffIndex].rewound && fact.output ? fact.output : [],
      )
      for (const word of rewoundWords) assert.not.match(known, word)
      turnsAfterRewind += Number(rewoundWords.length > 0)
      const untyped = factsOf(told, 'MessageSent').filter(({ fact }) => !fact.typed)
      for (const text of request.typed)
        assert.ok(/^\/?<\d+>$/.test(text) && untyped.every(({ fact }) => fact.text !== text), text)
      return told
    }, story())
  }
  inAnyStory([...fromUser, ...fromAgents], 100, check)
  assert.ok(turnsAfterRewind > 50, `${turnsAfterRewind} turns`)
})

test.run()
