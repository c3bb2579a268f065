import {
  agent,
  answer,
  ask,
  attachTerminal,
  begin,
  cancel,
  commit,
  crash,
  end,
  endExecutor,
  exportAndImport,
  failure,
  finish,
  finishStep,
  forkAt,
  handOff,
  interrupt,
  journal,
  message,
  messageWith,
  openParallel,
  plan,
  report,
  resume,
  rewindTo,
  rewrite,
  runAgent,
  send,
  start,
  startWorkflow,
  steps,
  stopped,
  story,
  submitPlan,
  turn,
  undoRewind,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'
import { toTaskForAgents } from '../src/task-stream/views.js'

/** Three handoffs in one conversation. Handoff N leaves the files `commit(N + 1)`. */
const chatWith = (fields = {}) =>
  steps(
    start('lead'),
    turn('Reply 0', { files: commit(1), ...fields }),
    message('Ask 1'),
    turn('Reply 1', { files: commit(2), ...fields }),
    message('Ask 2'),
    turn('Reply 2', { files: commit(3), during: [report()], ...fields }),
  )
const chat = chatWith()
const nested = steps(
  start('lead'),
  turn('Over to coder', { files: commit(1), during: [handOff('coder')] }),
  turn('Wrong code', { files: commit(2), during: [report()] }),
  turn('Wrong summary', { during: [report()] }),
)

const again = message('Again')
const rewound = ({ chain }) => chain.flatMap((it, index) => (it.rewound ? index : []))
const place = ({ request }) => [request.session, request.forkAt]
const allTold = ({ request }) => [request.instructions, request.preface, request.prompt].join('\n')

test('a rewind takes back the files, offers the prompt, and keeps every handoff on record', () => {
  const told = story(chat, rewindTo(1))
  assert.equal(
    [told.status, told.state.snapshot, rewound(told), told.effects],
    ['rewound', commit(1), [1, 2], []],
  )
  assert.equal(told.task.rewind, { handoffIndex: 1, prompt: 'Ask 1', kept: commit(3) })
  assert.equal(
    told.chain.map((it) => ({ ...it, rewound: false })),
    story(chat).chain,
  )
  assert.is(story(chat, rewindTo(1), again).task.rewind.prompt, '')
})

test('the next turn continues a copy that ends before the handoff, and the one after that the copy', () => {
  const told = story(chat, rewindTo(1), again)
  assert.equal(
    [...place(told), told.request.prompt, told.request.preface],
    ['s0', 'after Reply 0', 'Again', ''],
  )
  assert.equal(place(story(chat, rewindTo(1), again, turn('Reply 3'), message('On'))), ['s3', null])
})

test('the copy is still to be made after a turn that ended before it had one', () => {
  for (const ending of [
    crash,
    steps(begin, interrupt, stopped, message('On')),
    steps(failure, resume()),
  ])
    assert.equal(place(story(chat, rewindTo(1), again, ending)), ['s0', 'after Reply 0'])
})

test('where no copy can be made, the conversation is retold without the rewound work', () => {
  const cases = [
    steps(chatWith({ checkpoint: null }), rewindTo(1), again),
    steps(chat, rewindTo(1), again, end('', { type: 'forgot' })),
    steps(chat, rewindTo(1), messageWith({ provider: 'codex' }, 'Again')),
    steps(chat, rewindTo(1), exportAndImport(), again),
    steps(chat, exportAndImport(), rewindTo(1), again),
  ]
  for (const all of cases) {
    assert.equal(place(story(all)), [null, null])
    assert.equal(story(all).request.prompt.match(/The task|Ask \d|Reply \d|Again/g), [
      'The task',
      'Reply 0',
      'Again',
    ])
  }
})

test('a resume after a rewind to the very beginning sends the first prompt again', () => {
  const back = steps(start('lead', { prompt: 'My own words' }), turn('Hello'), rewindTo(0))
  assert.is(story(back, resume()).request.prompt, 'My own words')
})

test('after a rewind to the first handoff no agent is told the description, until the task is resumed', () => {
  const back = steps(chat, rewindTo(0))
  assert.equal(
    [story(back).task.rewind.prompt, story(back).state.snapshot],
    ['The task', commit(0)],
  )
  assert.equal(
    [...place(story(back, again)), story(back, again).request.prompt],
    [null, null, 'Again'],
  )
  const later = [
    steps(),
    steps(handOff('coder'), end()),
    steps(turn('Hi'), messageWith({ provider: 'codex' }, 'On')),
  ]
  for (const step of later) {
    const told = story(back, again, step)
    assert.not.match(
      allTold(told) + JSON.stringify(toTaskForAgents(told.state).description),
      'The task',
    )
  }
  assert.is(story(back, resume()).request.prompt, 'The task')
  assert.match(story(back, resume(), handOff('coder'), end()).request.instructions, 'The task')
})

test('a chat that is rewound to its beginning is described by its next message, until an undo', () => {
  const asChat = rewrite(([first]) => [{ ...first, fact: { ...first.fact, isChat: true } }])
  const restarted = steps(asChat, message('Old'), turn('Hi'), rewindTo(0), again)
  assert.equal(
    [story(restarted).task.description, story(restarted).request.prompt],
    ['Again', 'Again'],
  )
  assert.not.match(allTold(story(restarted)), 'Old')
  assert.match(story(restarted, handOff('coder'), end()).request.instructions, 'Again')
  assert.is(story(restarted, turn('Yes'), undoRewind).task.description, 'Old')
})

test('a rewind to a nested handoff takes its caller back to the call, and agents read no more of it', () => {
  const told = story(nested, rewindTo(1), again)
  assert.equal(
    [rewound(told), told.state.snapshot, ...place(told)],
    [[1], commit(1), 's0', 'after Over to coder'],
  )
  assert.is(told.request.prompt, 'The last handoff calls did not run, to: coder.\n\nAgain')
  assert.is(told.chain[0].output, 'Wrong summary')
  const readable = toTaskForAgents(told.state).agentChain.filter((it) => !it.rewound)
  assert.equal([readable[0].output, readable[0].completionReport], ['Over to coder', null])
  assert.not.match(JSON.stringify(readable), 'Wrong')
  assert.is(
    toTaskForAgents(story(nested, rewindTo(1), undoRewind).state).agentChain[0].output,
    'Wrong summary',
  )
})

test('an older conversation that is taken up again later does not bring rewound work back', () => {
  const viaPlanner = steps(cancel, plan, submitPlan, turn('Planned'))
  const viaWorkflow = steps(
    startWorkflow(),
    message('Try again', 'lead', { isNamed: true }),
    finishStep,
    journal({ type: 'RunEnded', error: null }),
  )
  const fromNested = story(nested, rewindTo(1), viaPlanner, viaWorkflow)
  assert.equal(place(fromNested), [null, null])
  assert.match(allTold(fromNested), 'Over to coder')
  assert.not.match(allTold(fromNested), 'Wrong')
  assert.equal(place(story(chat, rewindTo(1), viaPlanner, viaWorkflow)), ['s0', 'after Reply 0'])
})

test('a second rewind goes further back, or forward to a rewound handoff', () => {
  const further = story(chat, rewindTo(2), rewindTo(1), again)
  assert.equal([rewound(further), ...place(further)], [[1, 2], 's0', 'after Reply 0'])
  const forward = story(chat, rewindTo(1), again, turn('Reply 3'), rewindTo(2), again)
  assert.equal(
    [rewound(forward), forward.state.snapshot, ...place(forward)],
    [[2, 3], commit(2), 's0', 'after Reply 1'],
  )
  const retried = story(chat, rewindTo(1), again, turn('Reply 3'), rewindTo(3), again)
  assert.equal([rewound(retried), ...place(retried)], [[1, 2, 3], 's0', 'after Reply 0'])
})

test('an undo brings back the files, the status and the conversation itself', () => {
  for (const all of [chat, chatWith({ checkpoint: null })]) {
    const told = story(all, rewindTo(1), undoRewind)
    assert.equal(
      [told.status, told.state.snapshot, told.task.rewind],
      ['completed', commit(3), null],
    )
    assert.equal(told.chain, story(all).chain)
    assert.equal(place(story(all, rewindTo(1), undoRewind, again)), ['s0', null])
  }
  const once = story(chat, rewindTo(2), rewindTo(0), undoRewind)
  assert.equal([once.status, rewound(once), once.task.rewind.prompt], ['rewound', [2], 'Ask 2'])
  assert.match(story(chat, undoRewind).refusal.detail, 'no rewind to undo')
})

test('an undo after more work rewinds that work, and can be undone in its turn', () => {
  const worked = steps(chat, rewindTo(1), again, turn('Reply 3', { files: commit(4) }))
  const undone = story(worked, undoRewind)
  assert.equal(
    [rewound(undone), undone.state.snapshot, undone.task.rewind.kept],
    [[3], commit(3), commit(4)],
  )
  assert.equal(place(story(worked, undoRewind, again)), ['s0', null])
  const redone = story(worked, undoRewind, undoRewind, again)
  assert.equal(
    [rewound(redone), redone.state.snapshot, ...place(redone)],
    [[1, 2], commit(4), 's3', null],
  )
  assert.is(story(worked, rewindTo(3), undoRewind).task.rewind.prompt, '')
})

test('the conversation keeps rewound messages, says what happened, and agrees with the status', () => {
  const { messages, workflowStatus } = toConversation(story(chat, rewindTo(2)).state, 0)
  assert.equal(
    messages
      .slice(-3)
      .map(({ text, deliveredTo, handoffIndex }) => [text, deliveredTo ?? handoffIndex]),
    [
      ['Ask 2', 2],
      ['Reply 2', 2],
      ['The files and the conversation are as they were before handoff 2.', null],
    ],
  )
  assert.is(workflowStatus, 'partial')
  const undone = toConversation(story(chat, rewindTo(2), undoRewind).state, 0)
  assert.is(undone.messages.at(-1).text, 'The rewind was undone.')
  const failedSince = story(chat, rewindTo(2), again, failure, undoRewind)
  assert.is(toConversation(failedSince.state, 0).workflowStatus, 'complete')
})

test('a plan and answers go back with the handoff that made them', () => {
  const planned = steps(
    plan,
    ask('Why?'),
    turn(''),
    answer('Secret'),
    submitPlan,
    turn('Planned'),
    start('lead'),
    turn('Hi'),
  )
  assert.is(story(planned, rewindTo(1)).task.plan.summary, 'A plan')
  const told = story(planned, rewindTo(0), message('Again', 'planner'))
  assert.equal([told.task.plan, told.status], [null, 'planning'])
  assert.not.match(allTold(told), /Secret|A plan/)
})

test('a rewind closes the handoffs that wait, and holds queued messages until the next one', () => {
  const asking = steps(
    start('lead'),
    turn('Over', { during: [handOff('coder')] }),
    message('Held'),
    ask('Why?'),
    end(),
  )
  const told = story(asking, rewindTo(1))
  assert.equal(
    [told.status, told.chain.map((it) => it.state), told.task.queuedMessages],
    ['rewound', ['closed', 'closed'], ['Held']],
  )
  assert.match(story(asking, rewindTo(1), again).request.prompt, /Held\n\nAgain$/)
  assert.is(story(asking, rewindTo(1), undoRewind).status, 'stopped')
})

test('a handoff that opened while a cancelled turn was stopping goes back to that request', () => {
  const cancelled = steps(
    start('lead'),
    turn('Reply 0'),
    message('Ask 1'),
    begin,
    cancel,
    message('Ask 2'),
    stopped,
    turn('Reply 2'),
  )
  const told = story(cancelled, rewindTo(2), again)
  assert.equal(
    [told.request.forkAt, told.request.prompt.match(/Ask \d|Again/g)],
    ['after Reply 0', ['Ask 1', 'Again']],
  )
})

test('a rewound workflow cannot be resumed until an undo, and then only if no other has run', () => {
  const stoppedRun = steps(
    startWorkflow(),
    runAgent('a'),
    turn('Built'),
    cancel,
    endExecutor('stopped'),
  )
  const stageAfter = (...all) => story(stoppedRun, rewindTo(0), ...all).state.workflow.stage
  assert.equal(
    [stageAfter(), stageAfter(undoRewind), stageAfter(stoppedRun, undoRewind)],
    ['over', 'stopped', 'over'],
  )
})

test('a rewind is refused for a handoff that is not there, and while anything may write files', () => {
  const inParallel = steps(startWorkflow(), openParallel('left'), runAgent('a', 'left'), finish())
  const built = steps(startWorkflow(), runAgent('a'), finish())
  const cases = [
    [chat, 3, 'the task has 3 handoffs'],
    [steps(chat, again), 1, 'Interrupt it'],
    [steps(chat, again, begin, cancel), 1, 'An agent is running'],
    [built, 0, 'A workflow is running'],
    [steps(built, cancel), 0, 'still stopping'],
    [inParallel, 0, 'parallel worktree'],
    [steps(chat, attachTerminal()), 1, 'open in a terminal'],
  ]
  for (const [all, index, why] of cases)
    assert.match(story(all, rewindTo(index)).refusal.detail, why)
})

test('a rewind that its operation sends again is recorded once, and a message that comes first wins', () => {
  const operationSeq = story(chat).state.seq + 1
  const request = send({
    type: 'RequestOperation',
    operation: { type: 'rewind', handoffIndex: 1 },
    request: null,
  })
  const record = send({
    type: 'Rewind',
    operationSeq,
    handoffIndex: 1,
    snapshot: commit(1),
    kept: commit(3),
  })
  assert.equal(story(chat, request, record, record).told('rewound', 'handoffIndex'), ['1'])
  assert.match(story(chat, request, again, record).refusal.detail, 'An agent is running')
})

test('a fork continues a copy up to its handoff, and is told once that its folder is another', () => {
  const forked = story(chat, forkAt(1, { input: 'Other' }))
  assert.equal([...place(forked), forked.request.prompt], ['s0', 'after Reply 0', 'Other'])
  assert.match(forked.request.preface, 'another working folder')
  const next = story(chat, forkAt(1), turn('Forked'), again)
  assert.equal([...place(next), next.request.preface], ['s1', null, ''])
  assert.equal(place(story(nested, forkAt(1), finish())), ['s0', 'after Over to coder'])
  assert.equal(place(story(chat, rewindTo(1), again, forkAt(3))), ['s0', 'after Reply 0'])
  assert.equal(place(story(chat, forkAt(2), turn('Forked'), rewindTo(1), again)), [
    's0',
    'after Reply 0',
  ])
})

test('a fork is retold the conversation when its vendor or instructions differ, or it was imported', () => {
  const other = (fields) => forkAt(1, { agent: agent('lead', fields) })
  for (const step of [
    other({ provider: 'codex' }),
    other({ instructions: 'New' }),
    steps(exportAndImport(), forkAt(1)),
  ]) {
    const told = story(chat, step)
    assert.equal([...place(told), allTold(told).match(/Reply \d/g)], [null, null, ['Reply 0']])
  }
  assert.equal(place(story(chat, other({ model: 'big' }))), ['s0', 'after Reply 0'])
})

test.run()
