import { writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { keeping } from '../src/providers/claude/keeping.js'
import { gives, newPlace, responds, result, run, says, SESSION } from './claude-lines.js'
import { system, text, uses } from './claude-lines.js'

const delta = (text) => ({ type: 'stream_event', event: { delta: { type: 'text_delta', text } } })
const state = (name) => system('session_state_changed', { state: name })
const lifecycle = ({ uuid }, name) => ({
  type: 'command_lifecycle',
  command_uuid: uuid,
  state: name,
})
const asks = (tool_name, input, request_id = 'r') => ({
  type: 'control_request',
  request_id,
  request: { subtype: 'can_use_tool', tool_name, input, tool_use_id: 'call' },
})
/** Ends the turn once Baton has answered the program. */
const endsAtAnswer = (sent) =>
  ({ control_response: [result()], control_request: [responds(sent)] })[sent.type]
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
    gives('a.ts'),
    delta('One '),
    says([{ type: 'text', text: 'One file.' }]),
    result(),
  ])
  assert.equal(shown, ['tool_call: Bash ls', 'tool_result: a.ts', 'text: One file.'])
  assert.equal([sessions, output, ending.type], [['s1'], 'One file.', 'finished'])
})

test('a program that is busy for a moment after its reply is kept, and one that stays busy is not', async () => {
  const place = newPlace()
  place.save([{ type: 'assistant', uuid: 'reply' }])
  const lines = [system('init', { session_id: SESSION }), { ...says([text('Hi')]), uuid: 'reply' }]
  const reply = (sent) => (sent.type === 'control_request' ? [responds(sent)] : [])
  const isKept = async (mayStay) =>
    !(await run([...lines, result()], { turn: place, reply, mayStay })).wasClosed
  let tries = 0
  assert.equal([await isKept(() => ++tries === 3), await isKept(() => false)], [true, false])
})

test('a turn that is stopped before it begins sends no prompt', async () => {
  const { sent, wasClosed } = await run([], {
    host: { signal: AbortSignal.abort() },
    reply: () => [],
  })
  assert.equal([sent.filter(({ type }) => type === 'user'), wasClosed], [[], true])
})

test('a running program is out of date once a file has changed that its instructions import', async () => {
  const { cwd, env } = newPlace()
  const request = { cwd, worktree: cwd, checkout: null, maxCostUsd: null, typed: [], input: 'Go' }
  const describe = () => keeping.describeSettings(request, env)
  writeFiles(cwd, {
    'CLAUDE.md': 'See @docs/a\\ b.md\r\n',
    'docs/a b.md': '@../CLAUDE.md @~/own.md',
  })
  const changesWith = async (folder, files) => {
    const before = await describe()
    writeFiles(folder, files)
    return before !== (await describe())
  }
  assert.not(await changesWith(cwd, { 'docs/other.md': 'Not imported' }))
  assert.ok(await changesWith(env.HOME, { 'own.md': 'Mine' }))
  assert.ok(await changesWith(cwd, { 'docs/a b.md': 'A rule' }))
})

test("a sub-agent's text is nested, and neither it nor an unknown line is the output", async () => {
  const nested = { ...says([text('inner')]), parent_tool_use_id: 'call' }
  const lines = [nested, { type: 'novel' }, 'not JSON', '', system('task_progress'), result()]
  const { shown, activity, output } = await run(lines)
  assert.equal([shown, output], [['text: inner', 'progress: novel', 'progress: not JSON'], ''])
  assert.is(activity[0].metadata.parentCallId, 'call')
})

test("an edit has the program's patch, or its input's when it is asked about first", async () => {
  const place = newPlace()
  const input = { file_path: `${place.cwd}/src/a.ts`, old_string: 'a\n', new_string: 'b\n' }
  const hunk = { oldStart: 7, oldLines: 1, newStart: 7, newLines: 1, lines: ['-a', '+b'] }
  const edit = says([uses('Edit', input)])
  const done = await run([edit, gives('Done', { structuredPatch: [hunk] })], { turn: place })
  assert.equal(done.shown, ['tool_call: Edit src/a.ts', 'tool_result: Done'])
  assert.is(done.activity[0].metadata.patch, '@@ -7,1 +7,1 @@\n-a\n+b')

  const asked = await run([edit, asks('Edit', input)], { turn: place, reply: endsAtAnswer })
  assert.equal(
    asked.requests.map(({ tool, detail, patch }) => [tool, detail, patch]),
    [['Edit', input.file_path, '@@ -1,1 +1,1 @@\n-a\n+b']],
  )
  assert.equal(
    asked.activity.map((it) => it.metadata.patch),
    ['@@ -1,1 +1,1 @@\n-a\n+b'],
  )
})

test('a command has an exit code only where it is known', async () => {
  const codeOf = async (line) =>
    (await run([says([uses('Bash')]), line])).activity[1].metadata.exitCode
  assert.is(await codeOf(gives('Exit code 3\nno', null, { is_error: true })), 3)
  assert.is(await codeOf(gives('Exit code 3', { stdout: 'Exit code 3' })), 0)
  assert.is(
    await codeOf(gives('', { stdout: '', returnCodeInterpretation: 'No match' })),
    undefined,
  )
  assert.is(await codeOf(gives('Denied', null, { is_error: true })), undefined)
})

test('each change of the to-do list shows the whole list, and one that failed shows as a call', async () => {
  const change = (tool, input, output) => [says([uses(tool, input)]), gives('Said', output)]
  const update = (taskId, input, success = true) => change('TaskUpdate', input, { success, taskId })
  const { shown } = await run([
    ...change('TaskCreate', {}, { task: { id: '1', subject: 'A' } }),
    ...change('TaskCreate', {}, { task: { id: '2', subject: 'B' } }),
    ...update('1', { status: 'completed' }),
    ...update('2', { status: 'deleted' }),
    ...update('1', {}, false),
    ...change('TodoWrite', {}, { newTodos: [{ content: 'C', status: 'pending' }] }),
  ])
  assert.equal(shown, [
    ...['[ ] A', '[ ] A\n[ ] B', '[x] A\n[ ] B', '[x] A'].map((list) => `todo: ${list}`),
    ...['tool_call: TaskUpdate', 'tool_result: Said', 'todo: [ ] C'],
  ])
})

test('a near limit, a failed hook and a server that is missing are shown', async () => {
  const limit = { status: 'allowed_warning', rateLimitType: 'five_hour', utilization: 0.82 }
  const { shown } = await run([
    system('hook_response', { hook_name: 'Stop', outcome: 'success' }),
    system('hook_response', { hook_name: 'Stop', outcome: 'error', output: 'No lint' }),
    system('init', { session_id: 's1', mcp_servers: [{ name: 'db', status: 'failed' }] }),
    { type: 'rate_limit_event', rate_limit_info: limit },
  ])
  assert.equal(shown, [
    'progress: The hook Stop failed. No lint',
    'progress: The agent lacks the tools of the MCP server db: Claude Code could not connect to it.',
    'usage: 82% of the 5-hour limit is used.',
  ])
})

test('a steer is confirmed by a model call that holds it, or by the saved conversation', async () => {
  const confirmed = []
  const names = ['heard', 'blocked by a hook', 'saved before a stop']
  const steers = names.map((input) => {
    return { input, typed: [], images: [], confirm: () => confirmed.push(input) }
  })
  const place = newPlace()
  const reply = (sent) => {
    const [{ text: input }] = sent.message?.content ?? [{}]
    const started = lifecycle(sent, 'started')
    if (input === 'Go') return [started, system('init', { session_id: SESSION })]
    if (input === 'heard')
      return [started, system('status', { status: 'requesting', user_message_uuids: [sent.uuid] })]
    if (input === 'blocked by a hook') return [started]
    if (!input) return [responds(sent)]
    place.save([{ type: 'attachment', uuid: 'last', attachment: { source_uuid: sent.uuid } }])
    return [lifecycle(sent, 'cancelled'), result({ is_error: true })]
  }
  const { checkpoint } = await run([], { turn: place, steers, reply })
  assert.equal([confirmed, checkpoint], [['heard', 'saved before a stop'], 'last'])
})

test('a program that exits after a result, with work still running, has not finished', async () => {
  assert.is((await run([state('running'), result()])).ending.type, 'failed')
  assert.is((await run([state('running'), result(), state('idle')])).ending.type, 'finished')
})

test('a prompt that the program withdraws is closed, and gets no answer', async () => {
  const lines = [
    asks('Bash', { command: 'rm x' }),
    { type: 'control_cancel_request', request_id: 'r' },
  ]
  const requestPermission = (_, withdrawn) =>
    new Promise((resolve) => withdrawn.addEventListener('abort', () => resolve({ allowed: false })))
  const open = []
  const host = { requestPermission: (...args) => (open.push(args[1]), requestPermission(...args)) }
  const seenAtResult = []
  const reply = (sent) =>
    sent.type === 'control_request' ? (seenAtResult.push(open[0].aborted), [responds(sent)]) : []
  const { sent } = await run([...lines, result()], { host, reply })
  assert.equal(seenAtResult, [true])
  assert.not(sent.some(({ type }) => type === 'control_response'))
})

test("the program's questions go to the user with their options, and no answer is a denial", async () => {
  const options = [{ label: 'Red', description: 'Warm' }]
  const input = { questions: [{ question: 'Which?', header: 'H', multiSelect: true, options }] }
  const ask = (answers) => run([asks('AskUserQuestion', input)], { answers, reply: endsAtAnswer })
  const { questions, sent } = await ask(['Red, Blue'])
  assert.equal(questions, [[{ question: 'Which?', options, multiple: true }]])
  assert.equal(sent[1].response.response.updatedInput, {
    ...input,
    answers: { 'Which?': 'Red, Blue' },
  })
  assert.is((await ask(null)).sent[1].response.response.behavior, 'deny')
})

test('the program may expand a message only if all that it could expand was typed', async () => {
  const sentFor = async (input, typed, preface = '') =>
    (await run([], { turn: { input, typed, preface } })).sent.map((line) => [
      line.client_composed ? 'literal' : 'expanded',
      ...line.message.content.map((block) => block.text),
    ])
  assert.equal(await sentFor('See @a', ['See @a']), [['expanded', 'See @a']])
  assert.equal(await sentFor('See @a', ['See @a'], 'In @b'), [['literal', 'In @b', 'See @a']])
  for (const [input, typed] of [
    ['/init', []],
    ['Then /deploy', []],
    ['/etc/hosts is wrong', ['/etc/hosts is wrong']],
    ['It said @a.key\n\n@a', ['@a']],
  ])
    assert.equal(await sentFor(input, typed), [['literal', input]])
  assert.equal(await sentFor('It said @a\n\n/init now', ['/init now'], 'Moved.'), [
    ['literal', 'Moved.', 'It said @a'],
    ['expanded', '/init now'],
  ])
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
    reply: endsAtAnswer,
  })
  assert.equal(requests[0].needs, [{ tool: 'Bash', spellings: ['rm x'] }])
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
  const noPlace = result({ is_error: true, errors: ['No message found with message.uuid of: x'] })
  assert.equal(await endingOf([noPlace]), { type: 'forgot' })
  assert.match((await endingOf([retry(401, 2)])).error, 'claude auth login')
  assert.is((await endingOf([])).error, 'Claude Code exited before it finished the turn.')
})

test.run()
