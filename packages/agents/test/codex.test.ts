import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { codex } from '../src/providers/codex/codex.js'
import { runScripted } from './scripted-turn.js'

const note = (method, params) => ({ method, params })
const completed = note('turn/completed', { turn: { status: 'completed' } })
const message = (text, threadId = 't1') =>
  note('item/completed', { threadId, item: { type: 'agentMessage', id: 'm', text } })

/** Codex prints `events` once the turn starts, and completes it when a request is answered. */
const run = (events, { errors = {}, ...more } = {}) =>
  runScripted(codex, {
    ...more,
    reply: ({ id, method }) => {
      if (!method) return [completed]
      if (id === undefined) return []
      if (errors[method]) return [{ id, error: { code: 1, message: errors[method] } }]
      const started = [note('turn/started', { turn: { id: 'u1' } }), ...events]
      return [{ id, result: { thread: { id: 't1' } } }, ...(method === 'turn/start' ? started : [])]
    },
  })

test("a turn shows its commands and messages, and leaves out a sub-agent's", async () => {
  const item = { type: 'commandExecution', id: 'c', command: "/bin/bash -lc 'ls -a'" }
  const { shown, sessions, output, ending } = await run([
    note('item/started', { item }),
    note('item/completed', { item: { ...item, status: 'completed', aggregatedOutput: 'a.ts' } }),
    message('Done.'),
    message('Inner.', 'other'),
    completed,
  ])
  assert.equal(shown, ['tool_call: Bash ls -a', 'tool_result: a.ts', 'text: Done.'])
  assert.equal([sessions, output, ending.type], [['t1'], 'Done.', 'finished'])
})

test("the tokens of a conversation's earlier turns are not counted again", async () => {
  const used = (total, last) =>
    note('thread/tokenUsage/updated', {
      tokenUsage: { total: { inputTokens: total }, last: { inputTokens: last } },
    })
  const { usage } = await run([used(110, 10), used(130, 20), completed])
  assert.is(usage.inputTokens, 30)
})

test("the user's reason for a denial goes into the turn, or else waits for the next", async () => {
  const asks = { id: 'q', ...note('item/commandExecution/requestApproval', { command: 'rm x' }) }
  const verdict = { allowed: false, message: 'Keep x.', hasUserReason: true }
  const steered = await run([asks], { verdict })
  const [steer, answer] = steered.sent.slice(-2)
  assert.equal([steer.params.input[0].text, steer.params.expectedTurnId], ['Keep x.', 'u1'])
  assert.equal(
    [answer, steered.ending.unsaid],
    [{ id: 'q', result: { decision: 'decline' } }, null],
  )
  const refused = await run([asks], { verdict, errors: { 'turn/steer': 'too late' } })
  assert.is(refused.ending.unsaid, 'Keep x.')
})

test('a request that Baton does not know gets an error', async () => {
  const { sent } = await run([{ id: 7, ...note('novel/request', {}) }])
  assert.equal(sent.at(-1), {
    id: 7,
    error: { code: -32601, message: 'Baton does not handle novel/request.' },
  })
})

test('a usage limit lasts until the window that is full resets', async () => {
  const rateLimits = {
    primary: { usedPercent: 100, resetsAt: 60 },
    secondary: { usedPercent: 5, resetsAt: 999 },
  }
  const error = { message: 'No more.', codexErrorInfo: 'usageLimitExceeded' }
  const { ending } = await run([
    note('account/rateLimits/updated', { rateLimits }),
    note('turn/completed', { turn: { status: 'failed', error } }),
  ])
  assert.equal([ending.type, ending.retryAt], ['quota', '1970-01-01T00:01:00.000Z'])
})

test('a lost conversation, an error reply and an early exit each end the turn', async () => {
  const lost = await run([], {
    errors: { 'thread/resume': 'no rollout found' },
    turn: { session: 't0' },
  })
  assert.equal(lost.ending, { type: 'forgot' })
  const refused = await run([], { errors: { 'turn/start': 'bad model' } })
  assert.is(refused.ending.error, 'Codex failed: bad model')
  const exited = await runScripted(codex, { exitCode: 2, stderrTail: 'boom' })
  assert.is(exited.ending.error, 'Codex failed: "p" exited with code 2: boom')
})

test.run()
