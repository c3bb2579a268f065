import {
  adopt,
  attachTerminal,
  cancel,
  commit,
  detachTerminal,
  editsByHand,
  endExecutor,
  exportAndImport,
  failure,
  forkAt,
  interrupt,
  keepsSession,
  message,
  plan,
  report,
  resume,
  rewindTo,
  rewrite,
  start,
  startWorkflow,
  steer,
  steps,
  story,
  turn,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'

const completed = steps(start('lead'), turn('Hello', { files: commit(1), during: [report()] }))
const attached = steps(completed, attachTerminal())
const visit = detachTerminal(
  [
    ['One', 'Eins'],
    ['Two', 'Zwei'],
  ],
  { before: commit(1), after: commit(2), changed: null },
)
const adopted = adopt(['One', 'Eins'], ['Two', 'Zwei'])

const place = ({ request }) => [request.session, request.forkAt]
const said = ({ state }) =>
  toConversation(state, 0).messages.flatMap(({ kind, text }) => (kind === 'notice' ? [] : text))

test('what was said in the terminal is one handoff with its files, and the conversation goes on from it', () => {
  const told = story(attached, visit)
  const { input, followUps, output, snapshots, inTerminal, model } = told.chain[1]
  assert.equal(
    [input, followUps[0].input, output, inTerminal, model],
    ['One', 'Two', 'Zwei', true, 'big'],
  )
  assert.equal([told.status, snapshots], ['no_report', { before: commit(1), after: commit(2) }])
  assert.equal(said(told), ['The task', 'Hello', 'One', 'Eins', 'Two', 'Zwei'])
  assert.equal(place(story(attached, visit, message('More'))), ['s0', null])
})

test('a visit in which nothing was said leaves the task as it was', () => {
  const { status, chain } = story(attached, detachTerminal())
  assert.equal(
    [story(attached).status, status, chain],
    ['attached', 'completed', story(completed).chain],
  )
})

test('messages that arrive meanwhile start nothing until the conversation is back, and then go once', () => {
  const afterWorkflow = steps(
    completed,
    startWorkflow(),
    cancel,
    endExecutor('stopped'),
    attachTerminal(),
  )
  for (const all of [attached, afterWorkflow])
    for (const back of [visit, detachTerminal()]) {
      const waiting = steps(all, message('More'), steer('Now'))
      assert.equal([story(waiting).status, story(waiting).effects], ['attached', []])
      const { request, task } = story(waiting, back)
      assert.equal(
        [request.session, request.prompt, task.queuedMessages],
        ['s0', 'More\n\nNow', []],
      )
    }
})

test('a message that a failure held back is still held after a visit', () => {
  const failed = steps(start('lead'), keepsSession, message('Held'), failure)
  const { status, task } = story(failed, attachTerminal('s1'), visit)
  assert.equal([status, task.queuedMessages], ['no_report', ['Held']])
})

test('attach needs a conversation at rest, and nothing else starts while it lasts', () => {
  assert.match(story(attachTerminal()).refusal.detail, 'holds no conversation')
  assert.match(story(start('lead'), keepsSession, attachTerminal()).refusal.detail, 'busy')
  assert.match(story(attached, attachTerminal()).refusal.detail, 'already open')
  assert.match(story(attached, visit, visit).refusal.detail, 'not open in a terminal')
  for (const step of [start('lead'), resume(), plan, cancel])
    assert.match(story(attached, step).refusal.detail, 'waiting (attached)')
  assert.is(story(attached, exportAndImport()).status, 'cancelled')
})

test('a visit can be rewound and forked like any other handoff', () => {
  const rewound = steps(attached, visit, rewindTo(1))
  assert.equal(
    [story(rewound).task.rewind.prompt, story(rewound).state.snapshot],
    ['One', commit(1)],
  )
  assert.equal(place(story(rewound, message('More'))), ['s0', 'after Hello'])
  assert.equal(place(story(attached, visit, forkAt(1))), ['s0', 'after Hello'])
})

test('an adopted conversation is a task that waits, with a handoff for each exchange', () => {
  const told = story(adopted)
  assert.equal([told.status, told.effects, told.state.handoffsUsed], ['no_report', [], 0])
  assert.equal(
    told.chain.map((it) => [it.input, it.output, it.inTerminal]),
    [
      ['One', 'Eins', true],
      ['Two', 'Zwei', true],
    ],
  )
  assert.equal(said(told), ['One', 'Eins', 'Two', 'Zwei'])
  assert.equal(story(adopted, exportAndImport()).chain, told.chain)
  assert.match(story(adopt()).refusal.detail, 'no message to adopt')
})

test('the original conversation is never continued: the task goes on in a copy, or is retold', () => {
  assert.equal(place(story(adopted, message('More'))), ['original', 'after Zwei'])
  const noCheckpoints = rewrite((entries) =>
    entries.map((it) =>
      it.fact.checkpoint ? { ...it, fact: { ...it.fact, checkpoint: null } } : it,
    ),
  )
  const retold = story(adopted, noCheckpoints, message('More'))
  assert.equal(place(retold), [null, null])
  assert.match(retold.request.prompt, /One[^]*Eins[^]*Two[^]*Zwei[^]*More$/)
})

test("an adopted conversation is told Baton's instructions until one turn has got through", () => {
  const isTold = (...all) =>
    story(adopted, ...all, message('More')).request.preface.includes('Working in Baton')
  const first = steps(message('First'), turn('Fine'))
  assert.equal(
    [
      isTold(),
      isTold(message('First'), interrupt),
      isTold(first, rewindTo(2)),
      isTold(attachTerminal('copy'), visit),
      isTold(first),
    ],
    [true, true, true, true, false],
  )
})

test('adopted handoffs have no files to go back to, but edits after the adoption are by hand', () => {
  for (const step of [rewindTo(1), forkAt(1)])
    assert.match(story(adopted, step).refusal.detail, 'before the conversation was adopted')
  assert.equal(story(adopted, editsByHand(commit(2), 'a.ts')).told('edited_by_hand', 'files'), [
    'a.ts',
  ])
})

test.run()
