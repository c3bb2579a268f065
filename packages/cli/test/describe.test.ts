import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { describeStop, describeTask, describeTaskList } from '../src/tasks/describe.js'
import { exitCodeFor, resultOf } from '../src/tasks/describe.js'
import { asking, handoff, ID, task, waiting } from './support/tasks.js'

const completed = { type: 'completed' }

test("a task's result is the output of its last top-level handoff, never that of a callee", () => {
  const agentChain = [
    handoff('lead', { output: 'First.' }),
    handoff('lead', { output: 'Done.\n' }),
    handoff('coder', { output: 'Edited.', parentIndex: 1 }),
  ]
  assert.is(resultOf(task(completed, { agentChain })), 'Done.')
})

test('an agent that printed nothing is represented by the summary of its report', () => {
  const agentChain = [handoff('lead', { completionReport: { summary: 'Fixed it' } })]
  assert.is(resultOf(task(completed, { agentChain })), 'Fixed it')
})

test('a task that has not begun is shown without empty fields or a table of handoffs', () => {
  assert.is(
    describeTask(task({ type: 'pending' })),
    `Task         ${ID}  Fix the login form\nStatus       pending\nPermissions  ask`,
  )
})

test('completed work says whether it is merged or fails its check, and what to do about that', () => {
  const updatedAt = '2031-05-17T10:00:00.000Z'
  const failing = task(completed, { updatedAt, check: { state: 'failed', detail: null } })
  const merged = task(completed, { updatedAt, merged: { branch: 'main' }, unmerged: false })
  assert.match(
    describeTaskList([failing, merged]),
    /completed \(check failed\)[^]*completed \(merged\)/,
  )
  assert.match(describeStop(failing), /Next: baton land \w+, which gives the failure to the agent/)
  assert.not.match(describeStop(task(completed, { partOf: { kind: 'replay' } })), 'Next')
})

test('a merge that is under way is shown, since the status does not tell of it', () => {
  assert.match(describeTask(task(completed, { operation: 'merge' })), /^Operation +merge$/m)
})

test('a task is shown with its handoffs, its result, and why it has stopped', () => {
  const usage = { inputTokens: 10, outputTokens: 5, costUsd: 0.5 }
  const agentChain = [
    handoff('lead', { output: 'I need to know.', state: 'asking', outcome: null }),
    handoff('coder', { parentIndex: 0, ranOn: 'w1', usage }),
  ]
  assert.equal(
    describeTask(task(asking('Which?'), { agentChain }))
      .split('\n')
      .slice(3),
    [
      '',
      'INDEX  AGENT  PROVIDER       STATE     TIME   TOKENS  COST',
      '0      lead   command        asking    0.0 s  -       -',
      '1      coder  command on w1  finished  0.0 s  15      $0.5000',
      '',
      'I need to know.',
      '',
      'Which?',
    ],
  )
})

test('handoffs show their model, and whether they were interrupted or rewound', () => {
  const agentChain = [
    handoff('lead', { output: 'Kept.', model: 'opus', effort: 'high', interrupted: true }),
    handoff('lead', { output: 'Taken back.', rewound: true }),
  ]
  assert.equal(describeTask(task(completed, { agentChain })).split('\n').slice(4), [
    'INDEX  AGENT  PROVIDER  MODEL  EFFORT  STATE              TIME   TOKENS  COST',
    '0      lead   command   opus   high    interrupted        0.0 s  -       -',
    '1      lead   command   -      -       finished, rewound  0.0 s  -       -',
    '',
    'Kept.',
  ])
})

test('a list has one line for each task, and marks forks', () => {
  const updatedAt = '2030-01-02T03:04:05.678Z'
  const tasks = [task(waiting('budget'), { updatedAt, forkedFrom: { taskId: 'other' } })]
  assert.equal(describeTaskList(tasks).split('\n'), [
    'ID        STATUS            CHANGED            TITLE',
    '3f2a9c10  waiting (budget)  2030-01-02T03:04Z  (fork) Fix the login form',
  ])
})

test("an agent's text cannot send escape codes to the terminal", () => {
  const agentChain = [handoff('le\u001bad', { output: 'a\u001b[2Jb' })]
  const stopped = task({ type: 'failed', message: 'c\u0007d' }, { agentChain })
  assert.not.match(describeTask(stopped) + describeStop(stopped), /[^\P{Cc}\n]/u)
})

for (const [name, status, next, exitCode] of [
  ['completed', completed, 'merge 3f2a9c10', 0],
  ['failed', { type: 'failed', message: 'It broke.' }, 'resume 3f2a9c10', 1],
  ['been cancelled', { type: 'cancelled' }, 'resume 3f2a9c10', 1],
  ['spent its budget', waiting('budget'), 'resume 3f2a9c10', 3],
  ['stopped with no report', waiting('no_report'), 'answer 3f2a9c10 "TEXT"', 3],
  ['been rewound', waiting('rewound'), 'say 3f2a9c10 "TEXT"', 3],
  ['been attached', waiting('attached'), 'detach 3f2a9c10', 3],
  ['asked two questions', asking('A?', 'B?'), 'answer 3f2a9c10 "TEXT" "TEXT"', 3],
])
  test(`a task that has ${name} suggests baton ${next}, and exits with ${exitCode}`, () => {
    assert.is(describeStop(task(status)).split('\n').at(-1), `Next: baton ${next}`)
    assert.is(exitCodeFor(status), exitCode)
  })

test("a task is shown with its title and its run's warning, and a budget with the flag that raises it", () => {
  const warned = task(
    { type: 'completed' },
    { title: 'Login', workflow: { warning: 'No check ran.' } },
  )
  assert.match(describeTask(warned), / {2}Login\n[^]*Warning: No check ran\./)
  assert.match(describeStop(warned), 'Warning: No check ran.')
  const detail = 'The task has reached its budget of 1,000 tokens. Raise it to go on.'
  assert.match(describeStop(task(waiting('budget', { detail }))), '--max-tokens NUMBER')
})

test.run()
