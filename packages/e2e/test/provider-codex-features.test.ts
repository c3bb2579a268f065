// What only Codex does, with the real program and a scripted model.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { call, refuse, say, TOKENS } from '@baton/testkit/model'
import { makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { serverSuite } from '@baton/testkit/server'
import { serveWithModel } from './support/conformance.js'
import { codex, codexWithRealModel, editConfig } from './support/programs/codex.js'

const test = serverSuite('what only Codex does')

const serve = (script, options) =>
  serveWithModel(script, ['codex'], { worker: { provider: 'codex' } }, options)

const isAtRest = (task) => task.status.reason === 'no_report' && task.pendingMessages.length === 0

/** An MCP server with one tool. It marks the file that it is given when it starts. */
const MCP_SERVER = `
require('fs').writeFileSync(process.argv[2], '')
require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'zoo', version: '1' } },
    'tools/list': { tools: [{ name: 'feed', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'The otter is fed.' }] },
  }[method]
  const reply = result ? { result } : { error: { code: -32601, message: method } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
})`

test("a repository's hooks and MCP servers run once Baton trusts it, and not before", async () => {
  const marks = writeFiles(tempFolder(), { 'zoo.cjs': MCP_SERVER })
  const ran = () => ['mcp', 'hook'].map((name) => existsSync(join(marks, name)))
  const hook = { type: 'command', command: `touch ${marks}/hook` }
  const settings = {
    '.codex/hooks.json': JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [hook] }] } }),
    '.codex/config.toml': `[mcp_servers.zoo]\ncommand = "node"\nargs = ["${marks}/zoo.cjs", "${marks}/mcp"]\nrequired = true`,
  }
  const untrusted = makeRepo({ 'AGENTS.md': 'Praise the marmot.', ...settings })
  const { model, server } = await serve(
    { Hello: [say('Hi.')], 'Feed it': [call('mcp__zoo__feed', { food: 'fish' }), say('Fed.')] },
    {
      // Git does not carry these settings into the worktree.
      repo: writeFiles(makeRepo({ '.gitignore': '.codex' }), settings),
      configure: (env) =>
        editConfig(env, (text) => `${text}\n[projects."${untrusted}"]\ntrust_level = "trusted"\n`),
    },
  )
  const config = read(server.env.CODEX_HOME, 'config.toml')

  const held = await server.create('Hello', untrusted)
  await server.post(held.id, 'start', { agentName: 'worker' })
  await server.reach(held.id, isAtRest)
  assert.equal(ran(), [false, false])
  assert.match(model.bodies.at(-1), 'Praise the marmot.')

  const id = await server.start('worker', { prompt: 'Feed it' })
  const { status, permissions } = await server.reach(id, 'permission')
  assert.equal(
    [permissions[0].tool, JSON.parse(permissions[0].detail)],
    ['mcp__zoo__feed', { food: 'fish' }],
  )
  await server.post(id, `permissions/${status.permissionId}`, { decision: 'once' })
  await server.reach(id, isAtRest)
  assert.equal(ran(), [true, true])
  assert.match(model.bodies.at(-1), 'The otter is fed.')

  await server.reach(
    (await server.post(id, 'fork', { handoffIndex: 0, input: 'Hello' })).id,
    isAtRest,
  )
  assert.is(read(server.env.CODEX_HOME, 'config.toml'), config)
})

test('its own commands run, a plan is approved, and only a typed $skill is expanded', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `All ${label}` }))
  const question = { id: 'colour', header: 'Colour', question: 'Which colour?', options }
  const { model, server } = await serve(
    {
      Quoted: [say('Read.')],
      [codex.command.sent]: [say('Greeted.')],
      'the shed': [
        call('message_user__request_user_input', { questions: [question] }),
        say('<proposed_plan>\nPaint it.\n</proposed_plan>'),
      ],
      'I approve the plan': [codex.write('shed.txt', 'blue'), say('Painted.')],
      'Review the current code changes': [say('It looks fine.')],
      'No credit': [refuse(429, 'You exceeded your current quota', 'insufficient_quota')],
    },
    { repo: makeRepo({ ...codex.command.files, 'note.txt': 'Use $greet here.' }) },
  )
  const id = await server.start('worker', { prompt: 'Quoted: $greet' })
  const { worktree } = await server.reach(id, isAtRest)
  const type = async (text, expand = true) => {
    await server.post(id, 'messages', { text, expand })
    return (await server.reach(id, isAtRest)).agentChain.at(-1)
  }
  const link = `Quoted: [$other](${worktree}/${Object.keys(codex.command.files)[0]})`
  await type(link, false)
  await type('Quoted: @note.txt')
  const heard = model.requests
    .at(-1)
    .messages.map((it) => it.text)
    .join('\n')
  assert.equal(
    ['Quoted: $greet', link, 'Use $greet here.', codex.command.sent].map((it) =>
      heard.includes(it),
    ),
    [true, true, true, false],
  )
  assert.is((await type('Now $greet')).output, 'Greeted.')

  await server.post(id, 'messages', { text: '/plan the shed', expand: true })
  for (const [asked, answer] of [
    [/^Which colour/, 'Blue'],
    [/^Paint it/, 'Approve'],
  ]) {
    await server.reach(id, ({ status }) => asked.test(status.questions?.[0]))
    await server.post(id, 'answers', { answers: [answer] })
  }
  assert.is((await server.reach(id, isAtRest)).agentChain.at(-1).output, 'Painted.')
  assert.match(model.bodies.at(-1), /answers[\\":[]+Blue/)
  assert.is(read(worktree, 'shed.txt'), 'blue\n')

  assert.match((await type('/review')).output, 'It looks fine.')
  await type('/compact')
  await server.post(id, 'messages', { text: 'No credit' })
  assert.match((await server.reach(id, 'failed')).status.message, 'no credit left')
  assert.not.match(model.bodies.at(-1), 'shed.txt', 'the compaction dropped the tool calls')
})

for (const program of [codex, codexWithRealModel])
  test(`a sub-agent is nested, waited for and counted: ${program.title ?? 'codex'}`, async () => {
    const canAsk = program === codexWithRealModel
    const questions = [{ title: 'Which colour?', options: ['Red', 'Blue'] }]
    const { model, server } = await serve(
      {
        Delegate: [program.spawn('Scout ahead'), say('Sent.')],
        'Scout ahead': [program.run('touch scouted'), say('All clear.')],
        'Ask me': [call('request_user_input_async', { questions }), say('Asked.')],
        '> Which colour?\n\nBlue': [say('Blue it is.')],
      },
      { configure: program.configure },
    )
    const id = await server.start('worker', { prompt: 'Delegate' })
    const { status } = await server.reach(id, 'permission')
    await server.post(id, `permissions/${status.permissionId}`, { decision: 'once' })
    const { usage, agentChain } = await server.reach(id, isAtRest)
    assert.equal([usage.inputTokens, agentChain[0].output], [4 * TOKENS.input, 'Sent.'])
    const activity = await server.activity(id)
    const { callId } = activity.find((it) => it.metadata?.tool === 'Agent').metadata
    const contents = (field) =>
      activity.filter((it) => it.metadata?.[field] === callId).map((it) => it.content)
    assert.is(contents('parentCallId').join(''), 'Bash touch scoutedAll clear.')
    assert.is(contents('callId').at(-1), 'All clear.')
    if (!canAsk) return

    await server.post(id, 'messages', { text: 'Ask me' })
    await server.reach(id, 'awaiting_input')
    await server.post(id, 'answers', { answers: ['Blue'] })
    assert.is((await server.reach(id, isAtRest)).agentChain[1].output, 'Blue it is.')
    assert.is(model.requests.at(-1).model, 'gpt-6.3-astra')
  })

test.run()
