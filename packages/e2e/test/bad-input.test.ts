import { statSync, writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { editingServer } from '@baton/testkit/editing'
import { isAlive, read, tempFolder, until } from '@baton/testkit/scratch'
import { afterTest, runBaton, serverSuite, signalled, startServer } from '@baton/testkit/server'
import Sqlite from 'better-sqlite3'
import * as assert from 'uvu/assert'

const test = serverSuite('bad input')
const MIB = 1024 * 1024

test('each bad request gets its status and its cause, and changes nothing', async () => {
  const server = await startServer()
  const before = await server.create()
  const task = `/tasks/${before.id}`
  const cases = [
    [400, 'not valid JSON', 'POST', '/tasks', '{"description": '],
    [400, 'not valid JSON', 'POST', '/tasks', Buffer.from('{"description":"\xe9"}', 'latin1')],
    [
      400,
      'description must be text that is not empty, not 5',
      'POST',
      '/tasks',
      { description: 5 },
    ],
    [400, 'description must be text that is not empty', 'POST', '/tasks', { description: ' \n' }],
    [400, 'description is missing', 'POST', '/tasks', { title: 'x' }],
    [400, 'the body must be an object', 'POST', `${task}/start`, '[]'],
    [400, 'steps must be a list', 'PUT', `${task}/plan`, { summary: 's', steps: 'one' }],
    [
      400,
      'budget.maxTokens must be a whole number',
      'POST',
      `${task}/start`,
      { budget: { maxTokens: -1 } },
    ],
    [400, 'limit must be a whole number from 1 to 1000', 'GET', '/tasks?limit=1001'],
    [400, 'cursor must be', 'GET', `${task}/history?cursor=x`],
    [400, 'status must be one or more of', 'GET', '/tasks?status=done'],
    [400, 'decode', 'GET', '/tasks/%E0'],
    [400, 'filename must be a plain name', 'POST', `${task}/attachments?filename=..%2Fx`, 'x'],
    [401, 'The token is missing', 'POST', `${task}/cancel`, {}, { authorization: '' }],
    [401, 'The token is wrong', 'GET', '/events', undefined, { authorization: 'Bearer no' }],
    [403, 'http://localhost:1', 'POST', `${task}/cancel`, {}, { origin: 'http://localhost:1' }],
    [403, 'Origin "null"', 'POST', `${task}/cancel`, {}, { origin: 'null' }],
    [404, 'no task with the id "nope"', 'POST', '/tasks/nope/start', {}],
    [404, 'no task with the id "nope"', 'GET', '/tasks/nope/activity'],
    [404, 'no agent named "nobody"', 'GET', '/agents/nobody'],
    [404, 'no route GET /api/nothing', 'GET', '/nothing'],
    [409, 'Cannot answer a task that is pending', 'POST', `${task}/answers`, { answers: ['x'] }],
    [409, 'Cannot resume', 'POST', `${task}/resume`, {}],
    [409, 'Cannot complete', 'POST', `${task}/complete`, {}],
    [413, '8 MiB', 'POST', '/tasks', { description: 'x'.repeat(8 * MIB) }],
    [413, '4 MiB', 'POST', `${task}/start`, { prompt: 'é'.repeat(2 * MIB + 1) }],
    [413, '25 MiB', 'POST', `${task}/attachments?filename=big`, Buffer.alloc(25 * MIB + 1)],
    [
      415,
      'application/json',
      'POST',
      '/tasks',
      '{"description":"x"}',
      { 'content-type': 'text/plain' },
    ],
    [
      422,
      'no agent named "nobody". The agents are: planner',
      'POST',
      `${task}/start`,
      { agentName: 'nobody' },
    ],
    [422, 'Run "git init" there', 'POST', '/tasks', { description: 'x', repo: tempFolder() }],
    [422, 'does not exist', 'POST', '/tasks', { description: 'x', repo: join(tempFolder(), 'no') }],
  ]
  for (const [status, cause, ...call] of cases) {
    const reply = await server.send(...call)
    assert.equal(
      [reply.status, reply.body.status],
      [status, status],
      `${cause}: ${reply.body.detail}`,
    )
    assert.match(reply.body.detail, cause)
    assert.match(reply.headers.get('content-type'), 'application/problem+json')
  }
  assert.equal(await server.task(before.id), before)
  assert.is((await server.all('/tasks')).length, 1)
})

test('a misspelt guard does nothing, and a body of a hostile shape is refused with its limit', async () => {
  const server = await editingServer()
  const { id, worktree } = await server.edit({ 'b.txt': 'b' })
  const file = await server.ok('GET', `/tasks/${id}/export`)
  for (const [path, body, cause] of [
    ['/clean', { dry_run: true }, 'Did you mean "dryRun"?'],
    [`/tasks/${id}/merge`, { intoBranch: 'release' }, 'Did you mean "into"?'],
    ['/tasks/import', { ...file, activity: Array(200_000).fill({}) }, 'activity[0]'],
    [
      '/tasks/import',
      { ...file, activity: Array(2_000_000).fill({}) },
      'more values than the limit',
    ],
    ['/tasks', `{"description": "x", "more": ${'['.repeat(100_000)}`, 'deeper than the limit'],
  ]) {
    const { status, body: problem } = await server.send('POST', path, body)
    assert.equal([status, problem.detail.includes(cause)], [400, true], problem.detail)
  }
  assert.equal([read(worktree, 'b.txt'), (await server.task(id)).merged], ['b', null])
})

test('while the database is locked, a cancel ends the program, and is recorded when the lock goes', async () => {
  const talker = async ({ signal, say }) => {
    signal('pid', String(process.pid))
    setInterval(() => say('Still here\n'), 50)
  }
  const server = await startServer({ agents: { talker } })
  const id = await server.start('talker')
  const pid = Number(await signalled(server, 'pid'))
  const db = new Sqlite(join(server.dataDir, 'baton.db'))
  afterTest(() => db.close())
  db.exec('BEGIN IMMEDIATE')
  const { status, body } = await server.send('POST', `/tasks/${id}/cancel`, {})
  assert.equal([status, body.detail.includes('cannot record that yet')], [503, true])
  await until(() => !isAlive(pid))
  db.exec('ROLLBACK')
  const { agentChain } = await server.reach(
    id,
    (task) => task.status.type === 'cancelled' && !task.busy,
  )
  assert.is(agentChain[0].turns.length, 1)
})

test('a foreign Host is refused even with the token, and only health needs no token', async () => {
  const server = await startServer()
  const headers = { host: 'elsewhere.test', authorization: `Bearer ${server.token}` }
  const reply = await new Promise((resolve) =>
    request(`${server.url}/api/tasks`, { headers }, resolve).end(),
  )
  assert.is(reply.statusCode, 403)
  assert.match(JSON.parse(await text(reply)).detail, 'The Host "elsewhere.test"')
  assert.is((await fetch(`${server.url}/api/health`)).status, 200)
  assert.is(statSync(join(server.dataDir, 'token')).mode & 0o777, 0o600)
})

test('JSON with a byte-order mark reads like clean JSON', async () => {
  const server = await startServer()
  assert.is((await server.ok('POST', '/tasks', '\ufeff{"description":"x"}\r\n')).description, 'x')
})

test("an agent's token works only for its tools, and only during its turn", async () => {
  const spy = async ({ env, signal, waitFor }) => {
    signal('env', JSON.stringify(env))
    await waitFor('go')
  }
  const server = await startServer({ agents: { spy } })
  server.env = { ...server.env, BATON_TOKEN: 'the-secret', CLAUDECODE: '1' }
  await server.restart()
  const id = await server.start('spy')
  const env = JSON.parse(await signalled(server, 'env'))
  assert.equal([env.BATON_TOKEN, env.CLAUDECODE, env.BATON_TASK_ID], [undefined, undefined, id])
  const ping = async (token) => {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })
    return (
      await fetch(env.BATON_MCP_URL, {
        method: 'POST',
        body,
        headers: { authorization: `Bearer ${token}` },
      })
    ).status
  }
  const onApi = await server.send('GET', '/tasks', undefined, {
    authorization: `Bearer ${env.BATON_MCP_TOKEN}`,
  })
  assert.equal(
    [await ping(env.BATON_MCP_TOKEN), await ping('the-secret'), onApi.status],
    [200, 401, 401],
  )
  server.signal('go')
  await server.reach(id, 'no_report')
  assert.is(await ping(env.BATON_MCP_TOKEN), 401)
})

test('a missing or crashing program fails its handoff with the cause, and the server goes on', async () => {
  const agents = {
    missing: { provider: 'command', command: ['no-such-program'] },
    crashing: () => {
      console.error('the last words')
      process.kill(process.pid, 'SIGKILL')
    },
    deaf: { provider: 'command', command: ['echo', 'fine'] },
  }
  const server = await startServer({ agents })
  const causes = {
    missing: 'Could not start "no-such-program": it was not found',
    developer: 'Could not start "claude": it was not found',
    crashing: '"node" was ended by SIGKILL: the last words',
  }
  for (const [name, cause] of Object.entries(causes)) {
    const task = await server.reach(await server.start(name), 'failed')
    assert.match(task.status.message, cause)
    assert.equal(
      [task.agentChain[0].outcome, task.agentChain[0].error],
      ['failed', task.status.message],
    )
  }
  const unread = await server.reach(
    await server.start('deaf', { prompt: 'x'.repeat(MIB) }),
    'no_report',
  )
  assert.is(unread.agentChain[0].output, 'fine\n')
})

test('a busy port, a held or unwritable data folder and a wrong flag each get one line', async () => {
  const server = await startServer()
  const file = join(tempFolder(), 'file')
  writeFileSync(file, '')
  const cases = [
    [1, 'is already in use', '--port', new URL(server.url).port],
    [
      1,
      `process ${server.run.child.pid}, at ${server.url}`,
      '--port',
      '0',
      '--data-dir',
      server.dataDir,
    ],
    [1, 'Cannot write to the data folder', '--port', '0', '--data-dir', join(file, 'data')],
    [1, 'does not exist', '--port', '0', '--repo', join(tempFolder(), 'no')],
    [1, 'needs BATON_TOKEN and --allowed-host', '--host', '0.0.0.0'],
    [2, 'whole number', '--max-agents', '0'],
  ]
  for (const [code, cause, ...args] of cases) {
    const run = await runBaton(['serve', ...args])
    assert.equal(
      [run.code, run.stdout, run.stderr.trim().split('\n').length],
      [code, '', 1],
      run.stderr,
    )
    assert.match(run.stderr, cause)
  }
  assert.is((await server.send('GET', '/tasks')).status, 200)
})

test.run()
