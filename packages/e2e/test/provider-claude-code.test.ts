import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { call, hang, say, TOKENS } from '@baton/testkit/model'
import { makeRepo, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { conformance, serveWithModel } from './support/conformance.js'
import { claude } from './support/programs/claude.js'

const test = conformance('claude-code')
const { run, write } = claude

const serve = (script) =>
  serveWithModel(script, ['claude'], { worker: { provider: 'claude-code' } })
const isAtRest = (task) =>
  task.status.type === 'waiting' && !task.busy && task.pendingMessages.length === 0
const lastSent = ({ bodies }) => bodies.findLast((body) => body.includes('report_completion'))
const timesIn = (text, word) => text.split(word).length - 1

/** How many messages the program has put in its queue, by its own saved conversations. */
const enqueued = ({ env }) => {
  const folder = join(env.HOME, claude.memory)
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : []
  const saved = names.filter((name) => name.endsWith('.jsonl')).map((name) => read(folder, name))
  return timesIn(saved.join(''), '"operation":"enqueue"')
}

test('a message that meets the last answer, or an interrupt, reaches the model once', async () => {
  let release
  const released = new Promise((resolve) => (release = resolve))
  const { model, server } = await serve({
    'Begin, heron': [() => released.then(say('First answer.'))],
    'Late, otter': [say('Second answer.')],
    'Think, lynx': [hang()],
    'Dropped, stoat': [say('Heard at last.')],
  })
  const id = await server.start('worker', { prompt: 'Begin, heron' })
  await until(() => model.requests.length === 1)
  await server.post(id, 'messages', { text: 'Late, otter @README.md', when: 'now', expand: true })
  await until(() => enqueued(server) === 2)
  assert.is((await server.task(id)).pendingMessages.length, 1, 'queued is not yet delivered')
  release()
  const [first] = (await server.reach(id, isAtRest)).agentChain
  assert.equal(
    [first.turns.length, first.followUps.map((it) => it.reason), first.output],
    [1, ['steer'], 'Second answer.'],
  )
  assert.equal(
    [first.usage.inputTokens, timesIn(lastSent(model), '# Sample')],
    [2 * TOKENS.input, 1],
  )

  await server.post(id, 'messages', { text: 'Think, lynx' })
  await until(() => model.requests.at(-1).cue === 'Think, lynx')
  await server.post(id, 'messages', { text: 'Dropped, stoat', when: 'now' })
  await until(() => enqueued(server) === 4)
  await server.post(id, 'interrupt')
  await server.reach(id, (it) => isAtRest(it) && it.agentChain.at(-1).output === 'Heard at last.')
  assert.equal(
    ['otter', 'lynx', 'stoat'].map((word) => timesIn(lastSent(model), word)),
    [1, 1, 1],
  )
})

test('its sub-agent finishes, its questions and its plan wait for the user, and its list lasts', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `${label} paint` }))
  const question = { question: 'Which colour?', header: 'Colour', multiSelect: false, options }
  const planFile = () => /\/[^\s"]*\/plans\/[\w-]+\.md/.exec(lastSent(model))[0]
  const { model, server } = await serve({
    'Begin, heron': [
      ...claude.todo('Paint'),
      ...claude.todo('Dry'),
      call('Agent', { description: 'Mix', prompt: 'Inner job', subagent_type: 'general-purpose' }),
      call('EnterWorktree', {}),
      call('ScheduleWakeup', { delaySeconds: 60, reason: 'wait', prompt: 'Wake' }),
      call('AskUserQuestion', { questions: [question] }),
      call('EnterPlanMode', {}),
      () => write(planFile(), 'Paint it twice.')(),
      call('ExitPlanMode', {}),
      call('ExitPlanMode', {}),
      write('wall.txt', 'blue'),
      say('Painted.'),
    ],
    'Inner job': [write('inner.txt', 'mixed'), say('Mixed.')],
    'Next, ibis': [call('TaskUpdate', { taskId: '1', status: 'completed' }), run('node -v')],
  })
  const id = await server.start('worker', { prompt: 'Begin, heron' })
  let answered
  const answer = async (expected, text) => {
    const isNew = ({ status }) => status.questionId && status.questionId !== answered
    const { status } = await server.reach(id, isNew)
    assert.match(status.questions[0], expected)
    answered = status.questionId
    await server.post(id, 'answers', { answers: [text] })
  }
  await answer('Which colour?', 'Blue')
  await answer('Paint it twice.', 'Use a roller')
  await answer('Paint it twice.', 'Approve')
  const { worktree, agentChain } = await server.reach(id, 'no_report')
  assert.equal(
    [read(worktree, 'inner.txt'), read(worktree, 'wall.txt'), agentChain[0].turns.length],
    ['mixed', 'blue', 1],
  )
  assert.is(agentChain[0].usage.inputTokens, model.requests.length * TOKENS.input)
  assert.match(lastSent(model), /Which colour\?\\"=\\"Blue[^]*Use a roller[^]*approved your plan/)

  const activity = await server.activity(id)
  const callOf = (tool) => activity.find((it) => it.metadata?.tool === tool).metadata.callId
  const resultOf = (tool) =>
    activity.find((it) => it.type === 'tool_result' && it.metadata.callId === callOf(tool))
  const inner = activity.filter((it) => it.metadata?.parentCallId === callOf('Agent'))
  assert.equal(
    [inner.map((it) => it.type), inner[0].metadata.path, resultOf('Agent').content],
    [['tool_call', 'tool_result', 'text'], 'inner.txt', 'Mixed.'],
  )
  for (const tool of ['EnterWorktree', 'ScheduleWakeup'])
    assert.match(resultOf(tool).content, 'No such tool')

  await server.post(id, 'messages', { text: 'Next, ibis' })
  await until(() => model.requests.at(-1).cue === 'Next, ibis' && model.requests.at(-1).step > 0)
  await server.post(id, 'interrupt')
  assert.equal((await server.activity(id)).findLast((it) => it.type === 'todo').metadata.todos, [
    { title: 'Paint', state: 'completed' },
    { title: 'Dry', state: 'pending' },
  ])
})

/** Leaves a mark when it starts. Its one tool asks the user for a number, and gives that back. */
const MCP_SERVER = `require('fs').writeFileSync(process.argv[2], '')
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const requestedSchema = { type: 'object', properties: { coats: { type: 'number' } } }
let callId
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line)
  if (method === 'initialize')
    send({ id, result: { ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo } })
  else if (method === 'tools/list')
    send({ id, result: { tools: [{ name: 'count', inputSchema: { type: 'object' } }] } })
  else if (method === 'tools/call') {
    callId = id
    send({ id: 'form', method: 'elicitation/create', params: { message: 'How many?', requestedSchema } })
  } else if (id === 'form')
    send({ id: callId, result: { content: [{ type: 'text', text: 'coats: ' + (result.content.coats + 1) }] } })
  else if (id !== undefined) send({ id, error: { code: -32601, message: 'Unknown' } })
})
`

test("a repository's hooks and servers wait for trust, and then work, also those that git ignores", async () => {
  const marks = tempFolder()
  const hook = (name) => ({ type: 'command', command: `touch ${join(marks, name)}` })
  const settings = (name) => JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook(name)] }] } })
  const servers = (name) => {
    const paint = { command: 'node', args: ['server.cjs', join(marks, name)], alwaysLoad: true }
    return JSON.stringify({ mcpServers: { paint } })
  }
  const setUp = (name) => ({
    '.claude/settings.json': settings(`${name}-hook`),
    '.mcp.json': servers(`${name}-server`),
    'CLAUDE.md': `Praise the ${name} marmot.\n`,
  })
  const files = { 'server.cjs': MCP_SERVER, 'a.txt': 'words-of-a', 'b.txt': 'words-of-b' }
  const tracked = makeRepo({ ...files, ...setUp('tracked') })
  const ignored = writeFiles(makeRepo(files), setUp('ignored'))
  const { model, server } = await serve({
    'Look, heron': [say('Looked.')],
    'Count, ibis': [call('mcp__paint__count', {}), say('Counted.')],
  })

  for (const [name, repo] of Object.entries({ tracked, ignored })) {
    const marksMade = () => readdirSync(marks).filter((it) => it.startsWith(name))
    const { id } = await server.create('A task', repo)
    await server.post(id, 'start', { agentName: 'worker', prompt: 'Look, heron @b.txt' })
    await server.reach(id, isAtRest)
    await server.ok('GET', `/tasks/${id}/commands`)
    assert.equal(marksMade(), [])

    await server.ok('POST', '/repo/trust', { path: repo, trusted: true })
    await server.post(id, 'messages', { text: 'Count, ibis' })
    const { status, permissions } = await server.reach(id, 'permission')
    assert.is(permissions[0].tool, 'mcp__paint__count')
    await server.post(id, `permissions/${status.permissionId}`, { decision: 'once' })
    assert.match((await server.reach(id, 'awaiting_input')).status.questions[0], 'How many?')
    await server.post(id, 'answers', { answers: ['2'] })
    await server.reach(id, 'no_report')
    assert.equal(marksMade().sort(), [`${name}-hook`, `${name}-server`])
    assert.match(lastSent(model), 'coats: 3')
    assert.match(lastSent(model), `${name} marmot`)
  }
})

test('beside text that nobody typed, only what was typed is expanded, and a copy can be attached', async () => {
  const { model, server } = await serve({
    'Look, heron': [say('Looked at @README.md.')],
    'Second, beaver': [say('Two.')],
    'Typed, ibis': [say('Seen.')],
  })
  const id = await server.start('worker', { prompt: 'Look, heron' })
  const { worktree } = await server.reach(id, isAtRest)
  const tell = async (text) => {
    await server.post(id, 'messages', { text, expand: true })
    return (await server.reach(id, isAtRest)).agentChain.at(-1)
  }
  await tell('Second, beaver')
  await server.post(id, 'rewind', { handoffIndex: 1 })
  const { argv } = await server.post(id, 'attach')
  const folder = join(server.env.HOME, claude.memory)
  const copy = read(folder, readdirSync(folder)[0], `${argv[2]}.jsonl`)
  assert.equal([copy.includes('heron'), copy.includes('beaver')], [true, false])
  await server.ok('DELETE', `/tasks/${id}/attach`)

  // Baton tells the agent the names of files that were edited by hand.
  writeFiles(worktree, { 'a.txt': 'words-of-a', 'see @README.md too': '' })
  await tell('Typed, ibis: @a.txt')
  const expected = { '@README.md too': true, 'words-of-a': true, '# Sample': false, beaver: false }
  for (const [text, isSent] of Object.entries(expected))
    assert.is(lastSent(model).includes(text), isSent, text)

  writeFiles(worktree, { 'and @README.md again': '' })
  assert.match((await tell('/context')).output, 'Context Usage')
  await tell('Second, beaver')
  assert.match(lastSent(model), '@README.md again')
  assert.not.match(lastSent(model), '# Sample')
})

test.run()
