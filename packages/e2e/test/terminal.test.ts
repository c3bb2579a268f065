import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import * as assert from 'uvu/assert'
import { git, read, until } from '@baton/testkit/scratch'
import { editingServer } from '@baton/testkit/editing'
import {
  afterTest,
  builtProgram,
  runBaton,
  serverSuite,
  signalled,
  spawnBaton,
} from '@baton/testkit/server'
import { addWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('tasks from the command line')

const agents = {
  asker: ({ turn, input, tool, say, done }) =>
    turn === 1
      ? tool('ask_user', { questions: ['Which colour?'] })
      : (say(/A: .*/.exec(input)[0]), done()),
  broken: () => process.exit(9),
  slow: async ({ turn, signal, waitFor, done }) => (
    signal(`turn ${turn}`),
    await waitFor('go'),
    done()
  ),
}

const setUp = async ({ alone }) => {
  const server = await editingServer(undefined, agents)
  if (alone) await server.run.stop()
  const options = { env: { ...server.env, BATON_DATA_DIR: server.dataDir }, cwd: server.repo }
  return { server, options, baton: (...args) => runBaton(args, options) }
}

for (const alone of [true, false])
  test(`${alone ? 'alone' : 'with a server'}: run, list, show, answer, fork and merge, with each exit code`, async () => {
    const { server, baton } = await setUp({ alone })
    const done = await baton('run', '{"b.txt": "b"}', '--agent', 'editor', '--json')
    const { id, status } = JSON.parse(done.stdout)
    assert.equal([done.code, status.type], [0, 'completed'])
    assert.match(done.stderr, '→ editor (index 0) started\n← editor (index 0) finished')
    const asked = await baton('run', 'Paint it', '--agent', 'asker')
    assert.equal([asked.code, asked.stderr.includes('Which colour?')], [3, true])
    const codes = [
      ['x', '--agent', 'broken'],
      ['x', '--agent', 'nobody'],
      [' '],
      ['x', '--agent', 'a', '--workflow', 'b'],
    ]
    for (const [at, args] of codes.entries())
      assert.is((await baton('run', ...args)).code, at === 0 ? 1 : 2)
    const listed = JSON.parse((await baton('list', '--json')).stdout).items
    assert.equal(
      listed.map((it) => it.status.type),
      ['failed', 'awaiting_input', 'completed'],
    )
    assert.is((await baton('answer', listed[1].id.slice(0, 8), 'Red')).code, 0)
    assert.is((await baton('resume', listed[1].id)).stdout, 'A: Red\n')
    assert.match(
      (await baton('show', id.slice(0, 8).toUpperCase())).stdout,
      /Status +completed[^]*0 +editor +command +finished/,
    )
    assert.match((await baton('show', 'zz')).stderr, 'No task has an id that begins with "zz"')
    const fork = JSON.parse(
      (await baton('fork', id, '0', '--input', '{"c.txt": "c"}', '--json')).stdout,
    )
    await baton('resume', fork.id)
    assert.is((await baton('merge', fork.id, '-m', 'Add c')).code, 0)
    assert.equal(
      [git(server.repo, 'log', '-1', '--format=%s'), read(server.repo, 'c.txt')],
      ['Add c', 'c'],
    )
  })

test("alone it shows a workflow's phases, and leaves other unfinished tasks as they are", async () => {
  const { server, baton } = await setUp({ alone: false })
  const other = await server.start('slow')
  await signalled(server, 'turn 1')
  await server.run.stop('SIGKILL')
  addWorkflow(server, 'two', ({ toolNode }) => ({
    nodes: ['One', 'Two'].map((id) => toolNode({ id, phaseName: id, execute: () => {} })),
  }))
  const look = async () => (await baton('show', other, '--json')).stdout
  const before = await look()
  assert.match(
    (await baton('run', 'x', '--workflow', 'two')).stderr,
    '[One] Started.\n[One] Completed.\n[Two] Started.\n[Two] Completed.',
  )
  assert.is(await look(), before)
  assert.is((await baton('cancel', other)).code, 0)
})

test('it takes its task over when the server stops, and Ctrl-C cancels', async () => {
  const { server, options } = await setUp({ alone: false })
  const run = spawnBaton(['run', 'x', '--agent', 'slow', '--json'], options)
  await signalled(server, 'turn 1')
  await server.run.stop()
  await signalled(server, 'turn 2')
  const { code, stdout } = await run.stop('SIGINT')
  assert.equal([code, JSON.parse(stdout).status.type], [1, 'cancelled'])
})

test('in a terminal it asks the question', async () => {
  const { options } = await setUp({ alone: true })
  const command = `node '${builtProgram}' run x --agent asker`
  const terminal = spawn('/usr/bin/script', ['-qec', command, '/dev/null'], options)
  afterTest(() => terminal.kill())
  let screen = ''
  terminal.stdout.on('data', (text) => (screen += text))
  await until(() => /Which colour\?\s+> /.test(screen))
  terminal.stdin.write('Teal\n')
  assert.equal(
    [
      (await once(terminal, 'close'))[0],
      screen.includes('A: Teal'),
      screen.split('Which colour?').length,
    ],
    [0, true, 2],
  )
})

test('every command has help with an example', async () => {
  const names = [...(await runBaton(['--help'])).stdout.matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(
    ([, name]) => name,
  )
  assert.ok(names.length >= 16)
  for (const name of names)
    assert.match((await runBaton([name, '--help'])).stdout, `Example:\n  baton ${name} `)
})

test("an editor's agent creates, starts, answers and reads a task over MCP", async () => {
  const { options } = await setUp({ alone: true })
  const client = new Client({ name: 'editor', version: '1' })
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [builtProgram, 'mcp'],
      ...options,
    }),
  )
  afterTest(() => client.close())
  const use = async (name, input) =>
    JSON.parse((await client.callTool({ name, arguments: input })).content[0].text)
  assert.ok(
    (await client.listTools()).tools.some(
      ({ name, inputSchema }) =>
        name === 'create_task' && inputSchema.required[0] === 'description',
    ),
  )
  const { id } = await use('create_task', { description: 'Paint it' })
  const rested = () =>
    until(async () =>
      [await use('get_task', { id, waitSeconds: 30 })].find(
        ({ status }) => status.type !== 'active',
      ),
    )
  await use('start_task', { id, agentName: 'asker' })
  assert.equal((await rested()).status.questions, ['Which colour?'])
  await use('answer_task', { id, answers: ['Blue'] })
  assert.equal(
    [
      (await rested()).result,
      (await use('list_tasks', {}))[0].id,
      (await use('get_diff', { id })).files,
    ],
    ['A: Blue', id, []],
  )
  const wrong = await client.callTool({
    name: 'start_task',
    arguments: { id, agentName: 'nobody' },
  })
  assert.equal(
    [wrong.isError, wrong.content[0].text.includes('no agent named "nobody"')],
    [true, true],
  )
})

test.run()
