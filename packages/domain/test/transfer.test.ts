import {
  agent,
  attach,
  begin,
  crash,
  createWorktree,
  end,
  exportAndImport,
  finish,
  handOff,
  message,
  start,
  startWorkflow,
  steps,
  story,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { FORMAT } from '../src/task-stream/facts.js'

const finished = steps(
  attach('a.txt'),
  createWorktree,
  start('lead'),
  handOff('coder'),
  end(),
  finish('Coded'),
  finish(),
)
const refusalAfter = (edit) => story(finished, exportAndImport({ edit })).refusal
const factIn = (file, type) => file.facts.find(({ fact }) => fact.type === type).fact

test('an import has the same record under a new id, and no worktree', () => {
  const [original, copy] = [story(finished), story(finished, exportAndImport())]
  assert.equal(
    [copy.status, copy.history, copy.chain],
    ['completed', original.history, original.chain],
  )
  assert.equal([copy.task.id, copy.task.repo, copy.task.worktree], ['copy', '/elsewhere', null])
})

test('a task that was exported at work arrives cancelled, and starts nothing', () => {
  for (const working of [steps(start('lead'), begin, message('More')), startWorkflow()]) {
    const { status, effects, task } = story(working, exportAndImport())
    assert.equal([status, effects, task.busy], ['cancelled', [], false])
  }
})

test('what an imported agent may run comes from the local agent of its name, never from the file', () => {
  const agents = [agent('lead', { command: ['local'] })]
  const powers = story(finished, exportAndImport({ agents }))
    .entries.flatMap(({ fact }) => fact.agent ?? fact.intent?.agent ?? [])
    .map(({ name, command, trusted }) => `${name} ${command} ${trusted}`)
  assert.equal([...new Set(powers)], ['lead local true', 'coder null false'])
})

test('a newer format is named as newer, and not as damage', () => {
  const fromNewerBaton = (file) => {
    file.format = FORMAT + 1
    file.facts[1].fact = { type: 'NotInventedYet' }
  }
  assert.is(
    refusalAfter(fromNewerBaton),
    `a newer Baton wrote it (format ${FORMAT + 1}). Upgrade Baton`,
  )
})

test('a damaged file is refused with the place of its fault', () => {
  const damages = {
    'facts[0] must create the task': (file) => (file.facts = []),
    'facts[3].seq must be 4': (file) => file.facts.splice(3, 1),
    'facts ends at': (file) => file.facts.pop(),
    'in facts[1].fact': (file) => (file.facts[1].fact.type = 'Unknown'),
    'creates the task a second time': (file) => (file.facts[1].fact = file.facts[0].fact),
    'a base that is no commit': (file) => (factIn(file, 'WorktreeCreated').base.commit = 'main'),
    'not a plain one': (file) => (factIn(file, 'AttachmentAdded').attachment.path = 'elsewhere'),
    'opens handoff 5 out of order': (file) => (factIn(file, 'HandoffOpened').handoffIndex = 5),
    'handoff 7, which is not open': (file) => (factIn(file, 'TurnEnded').handoffIndex = 7),
    'task.agentChain[1].output differs': (file) => (file.task.agentChain[1].output = 'Other'),
    'history[0] differs': (file) => (file.history[0].eventType = 'other'),
    'activityCount is 1': (file) => (file.activityCount = 1),
    'lacks the whole of "a.txt"': (file) => (file.attachments = []),
  }
  for (const [place, damage] of Object.entries(damages)) assert.match(refusalAfter(damage), place)
})

const longJob = start('lead', { prompt: 'x'.repeat(1024 * 1024) })

test('a small file whose recaps unfold past the limit is refused', () => {
  const repeatRecap = (file) => {
    const retry = file.facts.at(-1)
    for (let count = 1; count <= 300; count++) file.facts.push({ ...retry, seq: retry.seq + count })
    assert.ok(JSON.stringify(file.facts).length < 2 * 1024 * 1024)
  }
  assert.is(
    story(longJob, crash, exportAndImport({ edit: repeatRecap })).refusal,
    'its prompts and outputs are over the limit of 256 MiB',
  )
})

test('a recap that quotes a message twice is refused', () => {
  const quoteTwice = (file) => {
    factIn(file, 'TurnQueued').recapParts = Array(2).fill({ from: 0, to: 1, maxBytes: null })
  }
  assert.match(
    story(start('lead'), crash, exportAndImport({ edit: quoteTwice })).refusal,
    'none twice',
  )
})

test.run()
