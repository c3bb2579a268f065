import {
  answer,
  ask,
  attachTerminal,
  begin,
  commit,
  crash,
  detachTerminal,
  editsByHand,
  end,
  endExecutor,
  exportAndImport,
  forkAt,
  message,
  openParallel,
  recordWorktree,
  rewindTo,
  runAgent,
  start,
  startWorkflow,
  steps,
  story,
  turn,
  undoRewind,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const replied = steps(start('lead'), turn('Hello', { files: commit(1) }))
const edits = editsByHand(commit(2), 'a.ts', 'b.ts')
const edited = steps(replied, message('More'), edits)
const timesTold = ({ request }) => request.prompt.split('by hand').length - 1
const setup = (stage) => recordWorktree({ type: 'SetupNoted', command: 'npm ci', stage })

test('edits by hand are on record, the next turn is told once, and no handoff has them', () => {
  const { chain, told } = story(edited, turn('Fine', { files: commit(3) }), message('And'), begin)
  assert.equal(told('edited_by_hand', 'files'), ['a.ts, b.ts'])
  assert.match(chain[1].input, /^.* edited 2 files by hand[^]*\n- a\.ts\n- b\.ts\n\nMore$/)
  assert.equal(
    [chain[0].snapshots.after, chain[1].snapshots.before, chain[2].input],
    [commit(1), commit(2), 'And'],
  )
})

test('edits between two turns of a handoff are kept apart from its own', () => {
  const asked = steps(start('lead'), turn('', { files: commit(1), during: [ask('Why?')] }))
  const told = story(asked, answer('So'), edits, begin)
  assert.equal(
    [told.state.openHandoffs[0].handEdits, timesTold(told)],
    [[{ from: commit(1), to: commit(2) }], 1],
  )
})

test('the agent is still told when its turn is tried again, retold, forked or rewound', () => {
  const fine = turn('Fine')
  const forkWithSameInput = (world) =>
    forkAt(1, { input: story(() => world).chain[1].input })(world)
  const cases = [
    crash,
    end('', { type: 'forgot' }),
    steps(fine, forkAt(1)),
    steps(fine, forkWithSameInput),
    steps(fine, rewindTo(1), message('Again')),
  ]
  assert.equal(
    cases.map((step) => timesTold(story(edited, step, begin))),
    [1, 1, 1, 1, 1],
  )
})

test('edits that a rewind takes away are not told, and those that an undo brings back are', () => {
  const rewound = steps(replied, edits, rewindTo(0))
  assert.is(timesTold(story(rewound, message('More'), begin)), 0)
  assert.is(timesTold(story(rewound, undoRewind, message('More'), begin)), 1)
})

test('only so many files are named', () => {
  const promptFor = (count) => {
    const files = Array.from({ length: count }, (_, index) => `${index}.ts`)
    return story(replied, message('More'), editsByHand(commit(2), ...files), begin).request.prompt
  }
  assert.match(promptFor(30), 'edited 30 files')
  assert.match(promptFor(31), /these files and others[^]*- 29\.ts\n\nMore$/)
})

test('files that an agent, a setup command or a workflow may have written are never called edited by hand', () => {
  const inWorkflow = steps(startWorkflow(), runAgent('a'), turn('Built'))
  const cases = [
    steps(message('More'), begin),
    steps(message('More'), crash),
    setup('started'),
    steps(setup('started'), setup('finished')),
    inWorkflow,
    steps(inWorkflow, endExecutor('crashed')),
    attachTerminal(),
    steps(attachTerminal(), detachTerminal([['Edit it', 'Done']])),
    steps(message('More'), begin, exportAndImport()),
  ]
  for (const step of cases)
    assert.equal(story(replied, step, edits).told('edited_by_hand', 'count'), [])
  for (const step of [
    steps(message('More'), crash, turn('Fine')),
    steps(attachTerminal(), detachTerminal()),
  ])
    assert.equal(story(replied, step, edits).told('edited_by_hand', 'count'), ['2'])
})

test("a turn without a snapshot in a parallel worktree says nothing about the task's own", () => {
  const { state } = story(startWorkflow(), openParallel('left'), runAgent('a', 'left'), crash)
  assert.is(state.checkedSnapshot, commit(1))
})

test.run()
