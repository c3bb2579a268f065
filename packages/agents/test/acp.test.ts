import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { parseStatusRetry } from '../src/providers/acp/dialect.js'
import { acp } from '../src/providers/acp/generic.js'
import { parseRetry } from '../src/providers/acp/opencode/opencode.js'
import { runScripted } from './scripted-turn.js'

const rpc = (message) => ({ jsonrpc: '2.0', ...message })
const update = (sessionUpdate, fields) =>
  rpc({
    method: 'session/update',
    params: { sessionId: 's1', update: { sessionUpdate, ...fields } },
  })
const says = (text) => update('agent_message_chunk', { content: { type: 'text', text } })

const results = {
  initialize: {
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, mcpCapabilities: { http: true } },
  },
  'session/new': { sessionId: 's1' },
  'session/load': {},
}

/** The program prints `events` when it is prompted. It ends its turn once none awaits an answer. */
const run = (events, { errors = {}, ...more } = {}) => {
  let end
  const reply = ({ id, method }) => {
    if (!method) return [end]
    if (errors[method]) return [rpc({ id, error: errors[method] })]
    if (method === 'session/load') return [says('Replayed.'), rpc({ id, result: {} })]
    if (method !== 'session/prompt') return [rpc({ id, result: results[method] })]
    end = rpc({ id, result: { stopReason: 'end_turn' } })
    return events.some((it) => it.id) ? events : [...events, end]
  }
  return runScripted(acp, { reply, ...more })
}

const asks = (...kinds) =>
  rpc({
    id: 'q',
    method: 'session/request_permission',
    params: {
      sessionId: 's1',
      toolCall: { toolCallId: 'c', kind: 'execute', rawInput: { command: 'rm x' } },
      options: kinds.map((kind) => ({ kind, optionId: kind, name: kind })),
    },
  })

test('a tool call that arrives in pieces is shown once, and splits the messages around it', async () => {
  const { shown, output, sessions } = await run([
    says('Looking.'),
    update('tool_call', { toolCallId: 'c', kind: 'execute', status: 'pending' }),
    update('tool_call_update', {
      toolCallId: 'c',
      status: 'in_progress',
      rawInput: { command: 'ls' },
    }),
    update('tool_call_update', { toolCallId: 'c', status: 'completed' }),
    says('Do'),
    says('ne.'),
  ])
  assert.equal(shown, [
    'text: Looking.',
    'tool_call: Bash ls',
    'tool_result: completed',
    'text: Done.',
  ])
  assert.equal([output, sessions], ['Done.', ['s1']])
})

test('the replay of a loaded conversation is not shown again', async () => {
  assert.equal((await run([says('New.')], { turn: { session: 's1' } })).shown, ['text: New.'])
})

test('permission is given for one call, or not at all', async () => {
  const once = await run([asks('allow_always', 'allow_once')])
  assert.equal(once.sent.at(-1).result.outcome, { outcome: 'selected', optionId: 'allow_once' })
  const always = await run([asks('allow_always')])
  assert.equal(always.sent.at(-1).result.outcome, { outcome: 'cancelled' })
  assert.match(always.shown.at(-1), 'cannot be allowed Bash just once')
})

test("the user's reason for a denial is kept for the next turn", async () => {
  const verdict = { allowed: false, message: 'Keep x.', hasUserReason: true }
  const { ending } = await run([asks('reject_once')], { verdict })
  assert.equal(ending, { type: 'finished', unsaid: 'Bash rm x\nKeep x.' })
})

test('an error reply means a lost conversation when loading, and may mean a bad login', async () => {
  const error = { code: -32000, message: 'No.' }
  const lost = await run([], { errors: { 'session/load': error }, turn: { session: 's0' } })
  assert.equal(lost.ending, { type: 'forgot' })
  assert.match((await run([], { errors: { 'session/new': error } })).ending.error, 'not signed in')
})

test("a retry is read from each program's log", () => {
  assert.is(parseStatusRetry('Attempt 1 failed with status 429. Retrying').status, 429)
  const line = 'message="stream error" id=1 small=false error.error="APIError: Slow down"'
  assert.equal(parseRetry(line), { message: 'Slow down', status: 429 })
  assert.equal([parseStatusRetry('status 200'), parseRetry('started')], [null, null])
})

test.run()
