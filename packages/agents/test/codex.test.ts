import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { codex } from '../src/providers/codex/codex.js'
import { exchangesOf } from '../src/providers/codex/exchanges.js'
import { runScripted } from './scripted-turn.js'

const note = (method, params) => ({ method, params })
const ends = (turn, threadId = 't1') =>
  note('turn/completed', { threadId, turn: { id: 'u1', status: 'completed', ...turn } })
const completed = ends()
const done = (item, threadId = 't1') => note('item/completed', { threadId, item })
const message = (text, threadId) => done({ type: 'agentMessage', text }, threadId)
const delivered = ({ clientUserMessageId: clientId }) =>
  done({ type: 'userMessage', clientId, content: [] })
const used = (total, last, threadId = 't1') =>
  note('thread/tokenUsage/updated', {
    threadId,
    tokenUsage: { total: { inputTokens: total }, last: { inputTokens: last } },
  })

const result = { thread: { id: 't1' }, model: 'm', config: { model: 'm' }, data: [] }

/**
 * Codex prints `events` once the turn starts, and completes it when a request is answered. For each
 * later message, `later` gives the id of the turn that takes it and what follows, or an error.
 */
const run = (events, { errors = {}, later, ...more } = {}) => {
  let hasStarted = false
  return runScripted(codex, {
    ...more,
    reply: ({ id, method, params }) => {
      if (!method) return [completed]
      if (id === undefined) return []
      if (errors[method]) return [{ id, error: { message: errors[method] } }]
      if (!['turn/start', 'review/start'].includes(method)) return [{ id, result }]
      const { turn = 'u1', then = [], error } = hasStarted ? later(params) : { then: events }
      hasStarted = true
      return [error ? { id, error } : { id, result: { turn: { id: turn } } }, ...then]
    },
  })
}

const steer = (input, confirmed) => ({
  input,
  typed: [input],
  images: [],
  confirm: () => confirmed.push(input),
})
const textsSent = (sent) =>
  sent.filter((it) => it.method === 'turn/start').map((it) => it.params.input[0].text)

test('a turn shows its commands, its edits to each file, and what never finished', async () => {
  const item = { type: 'commandExecution', id: 'c', command: "/bin/bash -lc 'ls -a'" }
  const changes = [
    {
      path: '/w/a',
      kind: { type: 'update', move_path: '/w/b' },
      diff: '@@\n-x\n\n\nMoved to: /w/b',
    },
    { path: '/w/c', kind: { type: 'delete' }, diff: 'gone\n' },
  ]
  const { shown, activity, sessions, output, checkpoint } = await run(
    [
      note('item/started', { item }),
      done({ ...item, status: 'failed', aggregatedOutput: 'a.ts', exitCode: 2 }),
      done({ type: 'fileChange', id: 'e', status: 'completed', changes }),
      note('item/started', { item: { ...item, id: 'd' } }),
      note('item/commandExecution/outputDelta', { itemId: 'd', delta: 'so far' }),
      message('Done.'),
      completed,
    ],
    { turn: { worktree: '/w' } },
  )
  assert.equal(shown, [
    'tool_call: Bash ls -a',
    'tool_result: a.ts',
    'tool_call: Edit b',
    'tool_call: Edit c',
    'tool_result: completed',
    'tool_call: Bash ls -a',
    'text: Done.',
    'tool_result: so far\n[It was still running when the turn ended.]',
  ])
  const [, command, moved, deleted] = activity.map((it) => it.metadata)
  assert.equal(
    [command.exitCode, moved.patch, deleted.patch],
    [2, '@@\n-x', '@@ -1,1 +1,0 @@\n-gone'],
  )
  assert.equal([sessions, output, checkpoint], [['t1'], 'Done.', 'u1'])
})

test('a sub-agent is nested and waited for, also if it speaks before its call is known', async () => {
  const spawn = { type: 'collabAgentToolCall', id: 's', tool: 'spawnAgent', prompt: 'Look' }
  const { activity, output, usage } = await run([
    message('Early.', 't2'),
    done({ ...spawn, status: 'completed', receiverThreadIds: ['t2'] }),
    message('Done.'),
    used(100, 100),
    completed,
    message('Found.', 't2'),
    used(5000, 5000, 't2'),
    ends({}, 't2'),
  ])
  assert.equal(
    activity.map(({ content, metadata }) => [content, metadata.parentCallId ?? metadata.callId]),
    [
      ['Agent Look', 's'],
      ['Early.', 's'],
      ['Done.', undefined],
      ['Found.', 's'],
      ['Found.', 's'],
    ],
  )
  assert.equal([output, usage.inputTokens], ['Done.', 5100])
})

test("the tokens of a conversation's earlier turns are not counted again", async () => {
  const calls = [message('Hm.'), used(110, 10), used(130, 20), used(130, 20), completed]
  for (const repeated of [[], [used(100, 40)]]) {
    const { usage } = await run([...repeated, ...calls], { turn: { session: 't1' } })
    assert.is(usage.inputTokens, 30)
  }
})

test('a message is confirmed when it enters the conversation, and not when it is accepted', async () => {
  const confirmed = []
  const { sent } = await run([], {
    steers: [steer('Taken', confirmed), steer('Dropped', confirmed)],
    later: (params) => ({
      then:
        params.input[0].text === 'Taken' ? [delivered(params)] : [ends({ status: 'interrupted' })],
    }),
  })
  assert.equal([textsSent(sent), confirmed], [['Go', 'Taken', 'Dropped'], ['Taken']])
})

test("a message that just misses Codex's turn starts another, which is waited for", async () => {
  const confirmed = []
  const { output, checkpoint } = await run([], {
    steers: [steer('Late', confirmed)],
    later: (params) => ({
      turn: 'u2',
      then: [completed, delivered(params), message('Turned.'), ends({ id: 'u2' })],
    }),
  })
  assert.equal([confirmed, output, checkpoint], [['Late'], 'Turned.', 'u2'])
})

test('a built-in command waits for a later turn, and no message overtakes it', async () => {
  const { sent } = await run([completed], { steers: [steer('/compact', []), steer('Then', [])] })
  assert.equal(textsSent(sent), ['Go'])
})

test("Baton's own words reach the conversation before a review, which takes no message", async () => {
  const turn = { input: 'Files changed.\n\n/review the API', typed: ['/review the API'] }
  const { sent } = await run([completed], { turn })
  const [words, review] = sent.slice(-2).map((it) => it.params)
  assert.equal(
    [words.items[0].content[0].text, review.target],
    ['Files changed.', { type: 'custom', instructions: 'the API' }],
  )
})

const asks = { id: 'q', ...note('item/commandExecution/requestApproval', { command: 'rm x' }) }

test("the user's reason for a denial goes into the turn, or else waits for the next", async () => {
  const verdict = { allowed: false, message: 'Keep x.', hasUserReason: true }
  const told = await run([asks], { verdict, later: (params) => ({ then: [delivered(params)] }) })
  assert.equal(
    [textsSent(told.sent), told.sent.at(-1), told.ending.unsaid],
    [['Go', 'Keep x.'], { id: 'q', result: { decision: 'decline' } }, null],
  )
  const refused = await run([asks], { verdict, later: () => ({ error: { message: 'No.' } }) })
  assert.is(refused.ending.unsaid, 'Keep x.')
})

test('a prompt that Codex withdraws is withdrawn, and gets no answer', async () => {
  const withdrawn = []
  const requestPermission = (request, signal) =>
    new Promise((resolve) =>
      signal.addEventListener('abort', () => {
        withdrawn.push(request.detail)
        resolve({ allowed: false, message: '', hasUserReason: false })
      }),
    )
  const other = { ...asks, id: 'r', params: { command: 'rm y' } }
  const events = [other, asks, note('serverRequest/resolved', { requestId: 'q' }), completed]
  const { sent } = await run(events, { host: { requestPermission } })
  assert.equal([withdrawn, sent.filter((it) => !it.method)], [['rm x', 'rm y'], []])
})

test("an MCP server's form becomes questions, and their answers get its types", async () => {
  const properties = { size: { type: 'integer' }, sure: { type: 'boolean', title: 'Sure?' } }
  const params = { serverName: 'db', message: 'Resize', requestedSchema: { properties } }
  const { sent, questions } = await run(
    [{ id: 7, ...note('mcpServer/elicitation/request', params) }],
    {
      answers: ['3', 'No'],
    },
  )
  assert.is(questions[0][1].question, 'The MCP server db asks: Resize\n\nSure?')
  assert.equal(sent.at(-1).result, { action: 'accept', content: { size: 3, sure: false } })
})

test('a plan that the user wants to think about ends the turn, as its output', async () => {
  const events = [done({ type: 'plan', text: '# Steps' }), completed]
  const { sent, output, ending } = await run(events, { answers: ['Keep planning'] })
  assert.equal([textsSent(sent), output, ending.type], [['Go'], '# Steps', 'finished'])
})

test('a request that Baton does not know gets an error', async () => {
  const { sent } = await run([{ id: 7, ...note('novel/request', {}) }])
  assert.equal(sent.at(-1), {
    id: 7,
    error: { code: -32601, message: 'Baton does not handle novel/request.' },
  })
})

test('a usage limit shows, and lasts until the window that is full resets', async () => {
  const rateLimits = {
    primary: { usedPercent: 100, resetsAt: 60, windowDurationMins: 300 },
    secondary: { usedPercent: 5, resetsAt: 999 },
  }
  const update = note('account/rateLimits/updated', { rateLimits })
  const error = { message: 'No more.', codexErrorInfo: 'usageLimitExceeded' }
  const { ending, shown } = await run([update, update, ends({ status: 'failed', error })])
  assert.equal([ending.type, ending.retryAt], ['quota', '1970-01-01T00:01:00.000Z'])
  assert.equal(shown, ['usage: 100% of the 5-hour limit is used.'])
})

test('a lost conversation, an error reply and an early exit each end the turn', async () => {
  const errors = { 'thread/resume': 'no rollout found', 'thread/fork': 'turn not found: u0' }
  for (const forkAt of [null, 'u0']) {
    const { ending } = await run([], { errors, turn: { session: 't0', forkAt } })
    assert.equal(ending, { type: 'forgot' })
  }
  const refused = await run([], { errors: { 'turn/start': 'bad model' } })
  assert.is(refused.ending.error, 'Codex failed: bad model')
  const exited = await runScripted(codex, { exitCode: 2, stderrTail: 'boom' })
  assert.is(exited.ending.error, 'Codex failed: "p" exited with code 2: boom')
})

test('a past conversation is divided at each message, and can be copied where a turn ends', () => {
  const user = (text) => ({ type: 'userMessage', content: [{ text }] })
  const agent = (text) => ({ type: 'agentMessage', text })
  const turns = [
    { id: 'a', items: [user('One'), agent('1'), user('Joined'), { type: 'novel' }, agent('2')] },
    { id: 'b', items: [{ type: 'contextCompaction' }] },
    { id: 'inner', rootTurnId: 'c', items: [user('Review the changes')] },
    { id: 'c', items: [{ type: 'enteredReviewMode', review: 'all' }, agent('Fine.')] },
    { id: 'd', status: 'inProgress', items: [user('Running')] },
  ]
  const exchanges = exchangesOf(turns, { cwd: '/w', createdAt: 0, models: new Map([['a', 'm']]) })
  assert.equal(
    exchanges.map((it) => [it.input, it.output, it.model, it.checkpoint]),
    [
      ['One', '1', 'm', null],
      ['Joined', '2', 'm', 'b'],
      ['/review all', 'Fine.', null, 'c'],
      ['Running', '', null, null],
    ],
  )
})

test.run()
