import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { baton, say, TOKENS } from '@baton/testkit/model'
import { isAlive, read, until, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'
import { serveWithModel } from './support/conformance.js'
import { claude } from './support/programs/claude.js'

const test = serverSuite('a Claude Code that stays between turns')

const script = {
  'Hello, heron': [say('Hello.')],
  'Again, otter': [say('Again.')],
  'Finish, lynx': [baton('report_completion', { status: 'complete', summary: 'S' }), say('Over.')],
  'Leave, stoat': [claude.run('sleep 600 > /dev/null 2>&1 &'), say('Left.')],
}

const processesIn = (folder) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`) === folder && isAlive(pid)
    } catch {
      return false
    }
  })

const converse = async (start = {}) => {
  const agents = { worker: { provider: 'claude-code' } }
  const { model, server } = await serveWithModel(script, ['claude'], agents)
  const id = await server.start('worker', { prompt: 'Hello, heron', ...start })
  const rest = (count) => server.reach(id, (it) => !it.busy && it.agentChain.length === count)
  const { worktree } = await rest(1)
  const running = () => processesIn(worktree).join()
  const send = async (text, fields) => {
    const { handoffCount } = await server.task(id)
    await server.post(id, 'messages', { text, ...fields })
    return rest(handoffCount + 1)
  }
  /** Whether the same processes wait after the message as before it. */
  const isKeptThrough = async (...message) => {
    const before = running()
    await send(...message)
    return before !== '' && running() === before
  }
  return { model, server, id, worktree, running, send, isKeptThrough }
}

for (const sandbox of [false, true])
  test(`it takes the next message, and has tools only in a turn (sandbox: ${sandbox})`, async () => {
    const { model, server, id, running, isKeptThrough } = await converse({ sandbox })
    const [scope] = readdirSync(join(server.dataDir, 'turns'))
    const { headers } = JSON.parse(read(server.dataDir, `turns/${scope}/mcp.json`)).mcpServers.baton
    assert.ok(await isKeptThrough('Again, otter'))
    assert.ok(await isKeptThrough('Finish, lynx'))
    const { status, agentChain } = await server.task(id)
    assert.equal(
      [status.type, agentChain.map((it) => [it.output, it.usage.inputTokens / TOKENS.input])],
      [
        'completed',
        [
          ['Hello.', 1],
          ['Again.', 1],
          ['Over.', 2],
        ],
      ],
    )
    assert.is(agentChain[1].usage.costUsd, agentChain[0].usage.costUsd)
    assert.is((await fetch(`${server.url}/mcp`, { method: 'POST', headers })).status, 401)

    await server.restart('SIGKILL')
    assert.is(running(), '')
    await server.post(id, 'messages', { text: 'Again, otter' })
    await server.reach(id, (it) => it.agentChain[3]?.output === 'Again.' && !it.busy)
    assert.match(
      JSON.stringify(model.requests.at(-1).messages),
      /heron.*otter.*lynx.*Over\..*otter/,
    )
    const cleaned = await runBaton(['clean', '--data-dir', server.dataDir], { env: server.env })
    assert.match(cleaned.stdout, /worker\n.*kept running for the next message, and is ended/)
    assert.is(running(), '')
  })

test('it is replaced when anything that it was started with changes, or it has died', async () => {
  const { model, server, id, worktree, running, send, isKeptThrough } = await converse()
  assert.not(await isKeptThrough('Again, otter', { model: 'haiku' }))
  assert.match(model.requests.at(-1).model, 'haiku')
  assert.ok(await isKeptThrough('Again, otter'))

  writeFiles(worktree, { 'CLAUDE.md': 'Mind the badger.' })
  assert.not(await isKeptThrough('Again, otter'))
  assert.match(JSON.stringify(model.requests.at(-1).messages), 'Mind the badger')

  await server.post(id, 'rewind', { handoffIndex: 1 })
  assert.not(await isKeptThrough('Finish, lynx'))
  assert.not.match(JSON.stringify(model.requests.at(-1).messages), 'otter')
  assert.ok(await isKeptThrough('Again, otter'))

  process.kill(Number(running()), 'SIGKILL')
  assert.is((await send('Again, otter')).agentChain.at(-1).output, 'Again.')
  assert.not(await isKeptThrough('Again, otter', { sandbox: true }))
  assert.match(readFileSync(`/proc/${running().split(',')[0]}/cmdline`, 'utf8'), 'bwrap')
  await server.post(id, 'cancel')
  await until(() => running() === '')
})

test('it ends with a turn that leaves a process, with the task, and with the server', async () => {
  const { server, id, running, send } = await converse({ unattended: true })
  await send('Leave, stoat')
  assert.is(running(), '')
  await send('Again, otter')
  assert.ok(running())
  await server.restart()
  assert.equal(readdirSync(join(server.dataDir, 'turns')), [])
  await send('Finish, lynx')
  const pid = running()
  await server.ok('DELETE', `/tasks/${id}`)
  assert.equal([Boolean(pid), isAlive(pid)], [true, false])
})

test.run()
