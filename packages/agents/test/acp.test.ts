import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder, writeFiles } from '@baton/testkit/scratch'
import { parseStatusRetry } from '../src/providers/acp/dialect.js'
import { fillInForm } from '../src/providers/acp/elicitation.js'
import { acp, presetProvider } from '../src/providers/acp/generic.js'
import { modelsIn } from '../src/providers/acp/models.js'
import { parseRetry } from '../src/providers/acp/opencode/opencode.js'
import { presets } from '../src/providers/acp/presets.js'
import { findPrograms } from '../src/providers/registry.js'
import { runScripted } from './scripted-turn.js'

const rpc = (message) => ({ jsonrpc: '2.0', ...message })
const update = (sessionUpdate, fields) =>
  rpc({
    method: 'session/update',
    params: { sessionId: 's1', update: { sessionUpdate, ...fields } },
  })
const says = (text) => update('agent_message_chunk', { content: { type: 'text', text } })
const commands = update('available_commands_update', { availableCommands: [{ name: 'review' }] })

const results = {
  initialize: {
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, mcpCapabilities: { http: true } },
  },
  'session/new': { sessionId: 's1' },
  'session/load': {},
}

/** The program prints `events` when it is prompted. It ends its turn once none awaits an answer. */
const run = (events, { provider = acp, errors = {}, replies = {}, ...more } = {}) => {
  let end
  const reply = ({ id, method }) => {
    if (!method) return [end]
    if (errors[method]) return [rpc({ id, error: errors[method] })]
    if (replies[method]) return [rpc({ id, result: replies[method] })]
    if (method === 'session/load') return [says('Replayed.'), commands, rpc({ id, result: {} })]
    if (method !== 'session/prompt') return [rpc({ id, result: results[method] })]
    end = rpc({ id, result: { stopReason: 'end_turn' } })
    return events.some((it) => it.id) ? events : [...events, end]
  }
  return runScripted(provider, { reply, ...more })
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

test('thinking, a plan, a diff, an exit code and the context become activity', async () => {
  const thinks = (text) => update('agent_thought_chunk', { content: { type: 'text', text } })
  const path = join(import.meta.dirname, 'src/a.ts')
  const { shown, activity } = await run([
    thinks('**One**\nFirst.'),
    thinks('**Two**\nSecond.'),
    says('[MODE_UPDATE] plan'),
    update('plan', { entries: [{ content: 'Mend it', status: 'completed', priority: 'high' }] }),
    update('tool_call', { toolCallId: 'e', kind: 'edit', status: 'in_progress' }),
    update('tool_call_update', {
      toolCallId: 'e',
      status: 'completed',
      content: [{ type: 'diff', path, oldText: 'a\n', newText: 'b\n' }],
    }),
    update('tool_call', {
      toolCallId: 'c',
      title: 'false',
      kind: 'execute',
      status: 'completed',
      rawOutput: { metadata: { exit: 1 } },
    }),
    update('usage_update', { used: 50, size: 200 }),
  ])
  assert.equal(shown.slice(0, 4), [
    'thinking: **One**\nFirst.\n\n**Two**\nSecond.',
    'progress: The agent is now in plan mode.',
    'todo: [x] Mend it',
    'tool_call: Edit src/a.ts',
  ])
  assert.is(activity[3].metadata.patch, '@@ -1,1 +1,1 @@\n-a\n+b')
  assert.equal(
    activity.slice(-2).map(({ metadata }) => metadata),
    [{ callId: 'c', failed: true, exitCode: 1 }, { context: { used: 50, size: 200 } }],
  )
})

test("thinking counts as output, and a turn reports no model that the program didn't name", async () => {
  const usage = { inputTokens: 10, outputTokens: 2, thoughtTokens: 5, totalTokens: 17 }
  const result = await run([], { replies: { 'session/prompt': { stopReason: 'end_turn', usage } } })
  assert.equal([result.usage.outputTokens, result.models], [7, [[null, null]]])
})

const promptsIn = ({ sent }) =>
  sent.flatMap(({ params }) => (params?.prompt ? [params.prompt.map(({ text }) => text)] : []))

test("a command runs only if a person typed it, and Baton's words are never its arguments", async () => {
  const prompts = async (input, typed) =>
    promptsIn(await run([], { turn: { session: 's1', input, typed } }))
  assert.equal(await prompts('/review @acp.test.ts', []), [
    ['A message for you:', '/review @acp.test.ts'],
  ])
  assert.equal(await prompts('/review it', ['/review it']), [['/review it']])
  assert.equal(await prompts('/other it', ['/other it']), [['A message for you:', '/other it']])
  const [context, command] = await prompts('!`rm x` changed.\n\n/review it', ['/review it'])
  assert.equal([context[0], command], ['!`rm x` changed.', ['/review it']])
})

test('a conversation that cannot be copied is forgotten, and the original is not opened', async () => {
  const { ending, sent } = await run([], { turn: { session: 's1', forkAt: '3' } })
  assert.equal([ending.type, sent.map(({ method }) => method)], ['forgot', ['initialize']])
})

test('a form becomes questions, and its answers take the types of its fields', async () => {
  const properties = {
    colour: { type: 'string', oneOf: [{ const: 'r', title: 'Red' }] },
    sizes: { type: 'array', items: { type: 'string', enum: ['S', 'M', 'L'] } },
    count: { type: 'integer', title: 'How many?' },
    wrap: { type: 'boolean' },
  }
  const requestedSchema = { type: 'object', properties }
  const params = { sessionId: 's1', mode: 'form', message: 'Order', requestedSchema }
  const form = rpc({ id: 'q', method: 'elicitation/create', params })
  const { sent, questions } = await run([form], { answers: ['red', 'S, L', '3', 'No'] })
  assert.equal(
    questions[0].map(({ question, options, multiple }) => [question, options.length, multiple]),
    [
      ['Order\ncolour', 1, false],
      ['sizes', 3, true],
      ['How many?', 0, false],
      ['wrap', 2, false],
    ],
  )
  const content = { colour: 'r', sizes: ['S', 'L'], count: 3, wrap: false }
  assert.equal(sent.at(-1).result, { action: 'accept', content })
  assert.equal((await run([form])).sent.at(-1).result, { action: 'cancel' })

  const answers = [['Blue', 'S', '3', 'Yes'], ['Red']]
  const host = { askUser: async () => answers.shift() }
  assert.is((await fillInForm(host, params)).content.colour, 'r', 'a misfit is asked again')
})

const preset = presetProvider(presets.find(({ name }) => name === 'copilot'))
const select = (id, category, ...values) => {
  const options = values.map((value) => ({ value, name: value }))
  return { id, name: id, category, type: 'select', currentValue: values[0], options }
}

test("a preset's model and effort are set in either of the protocol's forms", async () => {
  const turn = { agent: { name: 'a', provider: 'copilot', model: 'big', effort: 'high' } }
  const model = select('m', 'model', 'small', 'big')
  const newer = await run([], {
    provider: preset,
    turn,
    replies: {
      'session/new': { sessionId: 's1', configOptions: [model] },
      'session/set_config_option': {
        configOptions: [model, select('e', 'thought_level', 'low', 'high')],
      },
    },
  })
  assert.equal(
    [newer.sent.flatMap(({ params }) => params.value ?? []), newer.models],
    [['big', 'high'], [['big', 'high']]],
  )

  const models = { currentModelId: 'mine', availableModels: [{ modelId: 'big', name: 'Big' }] }
  const replies = { 'session/new': { sessionId: 's1', models }, 'session/set_model': {} }
  const older = await run([], { provider: preset, turn, replies })
  assert.equal([older.sent[2].params.modelId, older.models], ['big', [['big', null]]])
  assert.match(older.shown[0], 'does not offer the effort "high"')
  assert.equal(
    modelsIn({ models }).map(({ id, isDefault }) => [id, isDefault]),
    [
      ['mine', true],
      ['big', false],
    ],
  )
})

test('a preset says how to sign in, keeps its conversation meanwhile, and says what it lacks', async () => {
  const error = { code: -32000, message: 'Authentication required' }
  const errors = { 'session/load': error }
  const { ending } = await run([], { provider: preset, errors, turn: { session: 's1' } })
  assert.match(ending.error, 'GitHub Copilot CLI is not signed in. Run `copilot login`')

  const replies = { initialize: { protocolVersion: 1 } }
  const { shown, sent } = await run([], { provider: preset, replies, turn: { images: ['a.png'] } })
  assert.match(shown.join('\n'), /takes no MCP server over HTTP[^]*cannot be shown pictures/)
  assert.equal(sent[1].params.mcpServers, [])
})

test('a preset does not start among settings that are not trusted', () => {
  const worktree = tempFolder()
  writeFiles(worktree, { '.github/hooks/a.json': '{}' })
  const turn = { worktree, cwd: join(worktree, 'src'), trustedRepo: false }
  assert.match(preset.findProblem(turn), 'has .github/hooks, whose settings can run code')
  assert.is(preset.findProblem({ ...turn, trustedRepo: true }), null)
})

test("one of Baton's tools needs no permission, also when the request leaves out its server", async () => {
  const request = asks('allow_once')
  request.params.toolCall = { toolCallId: 'c', title: 'handoff' }
  const asked = async (title) =>
    (await run([update('tool_call', { toolCallId: 'c', title }), request])).requests.length
  assert.equal([await asked('baton-handoff'), await asked('other-handoff')], [0, 1])
})

test('the presets come after the programs that Baton knows well', () => {
  const kinds = findPrograms({ PATH: '' }).map(({ isPreset }) => isPreset)
  assert.equal(kinds, [false, false, false, false, ...presets.map(() => true)])
})

test.run()
