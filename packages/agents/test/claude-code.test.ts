import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { claudeCode } from '../src/providers/claude/claude-code.js'
import { runScripted } from './scripted-turn.js'

const run = (lines, more = {}) => runScripted(claudeCode, { lines, ...more })
const says = (content, more = {}) => ({ type: 'assistant', message: { content, ...more } })
const uses = (name, input = {}) => ({ type: 'tool_use', id: 'call', name, input })
const delta = (text) => ({ type: 'stream_event', event: { delta: { type: 'text_delta', text } } })
const result = (more = {}) => ({ type: 'result', subtype: 'success', ...more })
const retry = (error_status, attempt) => ({
  type: 'system',
  subtype: 'api_retry',
  error_status,
  attempt,
})

test('a turn shows its tools and its text once, and its last message is the output', async () => {
  const { shown, sessions, output, ending } = await run([
    { type: 'system', subtype: 'init', session_id: 's1' },
    says([uses('Bash', { command: 'ls' })]),
    {
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: 'call', content: 'a.ts' }] },
    },
    delta('One '),
    says([{ type: 'text', text: 'One file.' }]),
    result(),
  ])
  assert.equal(shown, ['tool_call: Bash ls', 'tool_result: a.ts', 'text: One file.'])
  assert.equal([sessions, output, ending.type], [['s1'], 'One file.', 'finished'])
})

test("a sub-agent's text and lines of unknown kinds are progress, never the output", async () => {
  const nested = { ...says([{ type: 'text', text: 'inner' }]), parent_tool_use_id: 'call' }
  const { shown, output } = await run([nested, { type: 'novel' }, 'not JSON', '', result()])
  assert.equal([shown, output], [['progress: inner', 'progress: novel', 'progress: not JSON'], ''])
})

test('usage is reported as the turn goes on, but not at the call that ends it', async () => {
  const usage = { input_tokens: 1, cache_read_input_tokens: 9, output_tokens: 2 }
  const turn = await run([
    says([uses('Read')], { id: 'm1', usage }),
    says([uses('mcp__baton__handoff')], { id: 'm2', usage }),
    result({ total_cost_usd: 0.5, usage }),
  ])
  assert.equal(
    turn.usages.map((it) => it.inputTokens),
    [10],
  )
  assert.equal(turn.usage, {
    inputTokens: 20,
    cachedInputTokens: 18,
    outputTokens: 4,
    costUsd: 0.5,
  })
})

test("a resumed conversation's total cost is not taken for the turn's", async () => {
  const { usage } = await run([result({ total_cost_usd: 3 })], { turn: { session: 's1' } })
  assert.is(usage.costUsd, null)
})

test('a denial reaches the program with its message', async () => {
  const request = { subtype: 'can_use_tool', tool_name: 'Bash', input: { command: 'rm x' } }
  const { requests, sent } = await run([{ type: 'control_request', request_id: 'r', request }], {
    verdict: { allowed: false, message: 'No.' },
    reply: ({ type }) => (type === 'control_response' ? [result()] : []),
  })
  assert.equal(requests, [{ tool: 'Bash', detail: 'rm x' }])
  assert.equal(sent[1].response.response, { behavior: 'deny', message: 'No.' })
})

test('a limit that lasts pauses the turn until the time that the program gave', async () => {
  const limit = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 60 } }
  assert.is((await run([limit, retry(429, 3), result()])).ending.type, 'finished')
  const { ending } = await run([limit, retry(429, 4)])
  assert.equal([ending.type, ending.retryAt], ['quota', '1970-01-01T00:01:00.000Z'])
})

test('each other way to end has its own ending', async () => {
  const endingOf = async (...script) => (await run(...script)).ending
  assert.equal(await endingOf([result({ subtype: 'error_max_budget_usd' })]), { type: 'spent' })
  assert.equal(await endingOf([], { exitCode: 1, stderrTail: 'No conversation found' }), {
    type: 'forgot',
  })
  assert.match((await endingOf([retry(401, 2)])).error, 'claude auth login')
  assert.is((await endingOf([])).error, 'Claude Code exited before it finished the turn.')
})

test.run()
