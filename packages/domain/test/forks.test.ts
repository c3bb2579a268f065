import { toConversation, userWordsFor } from '@baton/domain'
import {
  agent,
  attach,
  begin,
  createWorktree,
  end,
  exportAndImport,
  finish,
  forkAt,
  fromTurn,
  handOff,
  keepsSession,
  message,
  openParallel,
  runAgent,
  send,
  start,
  startWorkflow,
  steps,
  story,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const nested = steps(start('lead'), keepsSession, handOff('coder'), end(), finish('Old'), finish())

test('a fork runs one handoff again with another agent and prompt, and its caller goes on', () => {
  const forked = steps(nested, forkAt(1, { agent: agent('other'), input: 'New job' }))
  const { task, chain, status } = story(forked)
  assert.equal(
    [task.id, task.forkedFrom, status],
    ['fork', { taskId: 't', handoffIndex: 1 }, 'active'],
  )
  assert.equal([chain[1].agentName, chain[1].input, chain[1].output], ['other', 'New job', ''])
  assert.match(chain[1].instructions, 'You are other.')
  assert.is(story(forked, finish(), finish()).status, 'completed')
})

test("a fork has neither the source's worktree nor its programs' conversations, so it retells them", () => {
  const { task, chain, state } = story(createWorktree, nested, forkAt(1), finish('New'))
  assert.equal([task.worktree, task.branch, state.openHandoffs[0].session], [null, null, null])
  assert.match(chain[0].followUps[0].input, /The task[^]*Handed off to coder[^]*New$/)
})

test('an edited message is sent as it is, with its conversation in the instructions unless it keeps the recap', () => {
  const chat = steps(start('lead'), end('Hello'), message('More'))
  const replaced = story(chat, forkAt(1, { input: 'Less' })).chain[1]
  assert.equal([replaced.input, replaced.instructions.includes('Hello')], ['Less', true])
  const input = story(chat).chain[1].input.replace(/More$/, 'Less')
  const edited = story(chat, forkAt(1, { input })).chain[1]
  assert.equal([edited.input, edited.instructions.includes('Hello')], [input, false])
})

test("a fork's own prompt stands in its conversation, in place of the messages that it replaces", () => {
  const wordsIn = (...all) => {
    const { state, entries } = story(...all)
    const said = toConversation(state, 0).messages.filter(({ role }) => role === 'user')
    return [said.slice(1).map(({ text }) => text), userWordsFor(state, entries, 1)]
  }
  const one = steps(start('lead'), finish(), message('Add tax'))
  const input = story(one).chain[1].input.replace(/tax$/, 'fees')
  assert.equal(wordsIn(one, forkAt(1)), [['Add tax'], 'Add tax'])
  assert.equal(wordsIn(one, forkAt(1, { input })), [['Add fees'], 'Add fees'])
  const two = steps(start('lead'), begin, message('Add tax'), message('And tips'), finish())
  assert.equal(wordsIn(two, forkAt(1)), [['Add tax', 'And tips'], 'Add tax\n\nAnd tips'])
  assert.equal(wordsIn(two, forkAt(1, { input: 'Add fees' })), [['Add fees'], 'Add fees'])
})

test('a turn that ran beside the forked one runs again, under a new executor', () => {
  const { effects } = story(
    startWorkflow(),
    openParallel('left'),
    runAgent('a', 'left'),
    begin,
    runAgent('b'),
    forkAt(1),
  )
  assert.equal(
    effects.map(({ id, hasBegun }) => [id, hasBegun]),
    [
      ['turn:0:2', false],
      ['turn:1:1', false],
      ['workflow:2', false],
    ],
  )
})

test('an attachment that the source has lost since is not in the fork', () => {
  const { task } = story(
    attach('kept'),
    attach('lost'),
    nested,
    send({ type: 'Detach', filename: 'lost' }),
    attach('later'),
    forkAt(1),
  )
  assert.equal(
    task.attachments.map(({ filename }) => filename),
    ['kept'],
  )
})

test('an unknown handoff, a node of a program and a step of an imported workflow cannot be forked', () => {
  assert.match(story(nested, forkAt(2)).refusal.detail, 'the task has 2 handoffs')
  const node = fromTurn({
    type: 'StartNode',
    node: { id: 'n', name: 'N' },
    input: '',
    parentIndex: null,
    canBeEntry: true,
  })
  assert.match(story(start('lead'), node, forkAt(1)).refusal.detail, 'cannot run alone')
  assert.match(
    story(startWorkflow(), runAgent('a'), exportAndImport(), forkAt(0)).refusal.detail,
    "does not bring its workflow's code",
  )
})

test.run()
