import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import * as assert from 'uvu/assert'
import { editingServer, editor, filesOfTip } from '@baton/testkit/editing'
import { git, isAlive, makeRepo, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { afterTest, runBaton, serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('stalled git')

/** Serves a bare copy of `repo` on a loopback port. While stalled, it accepts clients and says nothing. */
const startRemote = async (repo = makeRepo()) => {
  const root = tempFolder('remote')
  const path = join(root, 'remote.git')
  git(root, 'clone', '-q', '--bare', repo, path)
  const waiting = new Set()
  let isStalled = false

  const serve = (socket) => {
    const args = [
      'daemon',
      '--inetd',
      '--export-all',
      '--enable=receive-pack',
      '--log-destination=none',
      `--base-path=${root}`,
    ]
    const daemon = spawn('git', args, {
      env: { PATH: process.env.PATH, HOME: root },
      stdio: ['pipe', 'pipe', 'ignore'],
    })
    pipeline(socket, daemon.stdin, () => null)
    pipeline(daemon.stdout, socket, () => null)
  }
  const hold = (socket) => {
    waiting.add(socket)
    socket.on('error', () => null).on('close', () => waiting.delete(socket))
    socket.on('end', () => socket.destroy()).resume()
  }
  const listener = createServer({ allowHalfOpen: true }, (socket) =>
    (isStalled ? hold : serve)(socket),
  )
  await once(listener.listen(0, '127.0.0.1'), 'listening')

  /** Drops the clients that are waiting, and serves new ones. */
  const recover = () => {
    isStalled = false
    for (const socket of waiting) socket.destroy()
  }
  afterTest(() => (recover(), listener.close()))
  return {
    path,
    url: `git://127.0.0.1:${listener.address().port}/remote.git`,
    stall: () => (isStalled = true),
    recover,
    untilClientWaits: () => until(() => waiting.size > 0, 'git connects to the remote'),
    untilClientsLeave: () => until(() => waiting.size === 0, 'git hangs up'),
  }
}

const commitCount = (repo, branch = 'main') => Number(git(repo, 'rev-list', '--count', branch))

const eventsOf = async (server, id, type) =>
  (await server.history(id)).filter(({ eventType }) => eventType === type)

const startEditing = (server, id) =>
  server.post(id, 'start', { agentName: 'editor', prompt: '{"b.txt": "b"}' })

/** A completed task in a local repository whose origin has just stalled. */
const readyToPush = async () => {
  const server = await editingServer()
  const remote = await startRemote(server.repo)
  git(server.repo, 'remote', 'add', 'origin', remote.url)
  const task = await server.edit({ 'b.txt': 'b' })
  remote.stall()
  return { server, remote, task }
}

/** Asserts that an operation which waits for the remote can be seen and cancelled. */
const cancelWhileStalled = async (server, remote, id, operation) => {
  const reply = server.send('POST', `/tasks/${id}/${operation}`, {})
  await remote.untilClientWaits()
  assert.is((await server.task(id)).operation, operation)
  const task = await server.post(id, 'cancel')
  assert.equal([task.status.type, task.operation, task.busy], ['completed', null, false])
  const { status, body } = await reply
  assert.equal([status, body.reason], [409, 'cancelled'])
  await remote.untilClientsLeave()
}

test('while a merge waits for the remote its task can be read and cancelled, and a later merge works', async () => {
  const [server, remote] = [await editingServer(), await startRemote()]
  const { id } = await server.create('On a remote', remote.url)
  await startEditing(server, id)
  await server.reach(id, 'completed')
  remote.stall()
  await cancelWhileStalled(server, remote, id, 'merge')
  assert.is(commitCount(remote.path), 1)
  remote.recover()
  const { merged } = await server.post(id, 'merge')
  assert.equal(
    [git(remote.path, 'rev-parse', 'main'), commitCount(remote.path), filesOfTip(remote.path)],
    [merged.commit, 2, ['b.txt']],
  )
})

test('a push that waits for the remote can be cancelled, its task stays completed, and a later push works', async () => {
  const { server, remote, task } = await readyToPush()
  await cancelWhileStalled(server, remote, task.id, 'push')
  assert.is((await server.task(task.id)).pushed, null)
  remote.recover()
  const { pushed, status } = await server.post(task.id, 'push')
  assert.equal(
    [pushed.commit, status.type],
    [git(remote.path, 'rev-parse', task.branch), 'completed'],
  )
})

test('cancelling only the push of a chat keeps its status, and refuses the merge that waited behind it', async () => {
  const server = await startServer({
    agents: { writer: ({ fs }) => fs.writeFileSync('b.txt', 'b') },
  })
  const remote = await startRemote(server.repo)
  git(server.repo, 'remote', 'add', 'origin', remote.url)
  const { id } = await server.reach(await server.start('writer'), 'no_report')
  remote.stall()
  const push = server.send('POST', `/tasks/${id}/push`, {})
  await remote.untilClientWaits()
  // Two requests in one write, so that the server has the merge before the cancel.
  const request = (action, body) =>
    `POST /api/tasks/${id}/${action} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${server.token}\r\n` +
    `Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`
  let replies = ''
  const socket = connect(new URL(server.url).port, '127.0.0.1').on('data', (it) => (replies += it))
  afterTest(() => socket.destroy())
  socket.write(request('merge', '{}') + request('cancel', '{"operationOnly":true}'))
  const statuses = () => replies.match(/(?<=HTTP\/1.1 )\d+/g) ?? []
  await until(() => statuses().length === 2)
  assert.equal([(await push).status, statuses()], [409, ['409', '200']])
  assert.equal([(await server.task(id)).status.reason, commitCount(server.repo)], ['no_report', 1])
  assert.is((await eventsOf(server, id, 'push_failed')).length, 1)
})

test('with no server running, a command finishes the push that a kill left before it merges', async () => {
  const { server, remote, task } = await readyToPush()
  const unanswered = server.post(task.id, 'push').catch(() => null)
  await remote.untilClientWaits()
  await server.run.stop('SIGKILL')
  await unanswered
  remote.recover()
  const { code } = await runBaton(['merge', task.id, '--data-dir', server.dataDir])
  assert.equal([code, commitCount(server.repo), commitCount(remote.path, task.branch)], [0, 2, 2])
})

test('a delete goes on when its client leaves', async () => {
  const server = await editingServer()
  const { id, worktree } = await server.edit({ 'b.txt': 'b' })
  const filter = `touch "$SIGNALS/filtering"; until [ -e "$SIGNALS/go" ]; do sleep 0.05; done; cat`
  git(server.repo, 'config', 'filter.slow.clean', filter)
  writeFiles(worktree, { '.gitattributes': '*.slow filter=slow\n', 'a.slow': 'a' })
  const leaving = new AbortController()
  const headers = { authorization: `Bearer ${server.token}` }
  const left = fetch(`${server.url}/api/tasks/${id}`, {
    method: 'DELETE',
    headers,
    signal: leaving.signal,
  }).catch(() => null)
  await signalled(server, 'filtering')
  leaving.abort()
  await left
  assert.is((await server.task(id)).operation, 'free')
  server.signal('go')
  await until(async () => (await server.send('GET', `/tasks/${id}`)).status === 404)
  assert.is(git(server.repo, 'show', `refs/baton/${id}/kept:a.slow`), 'a')
})

test('cancelled tasks that wait for a fetch free their slots, and SIGTERM ends the server while one waits', async () => {
  const server = await startServer({ agents: { editor }, args: ['--max-agents', '2'] })
  const remote = await startRemote()
  const ids = []
  for (const name of ['One', 'Two', 'Three']) ids.push((await server.create(name, remote.url)).id)
  const [one, two, three] = ids
  const local = await server.create()
  remote.stall()
  for (const id of [one, two, local.id]) await startEditing(server, id)
  await remote.untilClientWaits()
  assert.is((await server.task(local.id)).agentChain[0].state, 'queued')
  for (const id of [one, two]) assert.is((await server.post(id, 'cancel')).status.type, 'cancelled')
  await server.reach(local.id, 'completed')
  await remote.untilClientsLeave()

  await startEditing(server, three)
  await remote.untilClientWaits()
  assert.is((await server.run.stop('SIGTERM')).code, 0)
  await remote.untilClientsLeave()
})

test('a push that was stalled at a kill reaches the remote after the restart, and is on record once', async () => {
  const { server, remote, task } = await readyToPush()
  const unanswered = server.post(task.id, 'push').catch(() => 'lost')
  await remote.untilClientWaits()
  await server.run.stop('SIGKILL')
  remote.recover()
  assert.equal([await unanswered, git(remote.path, 'branch', '--list', task.branch)], ['lost', ''])
  await server.boot()
  const { pushed } = await server.reach(task.id, ({ busy }) => !busy)
  assert.equal(
    [git(remote.path, 'rev-parse', task.branch), commitCount(remote.path, task.branch)],
    [pushed.commit, 2],
  )
  assert.is((await eventsOf(server, task.id, 'pushed')).length, 1)
})

test('a cancel ends a turn whose snapshot hangs in a clean filter, and ends the filter', async () => {
  const server = await editingServer({ '.gitattributes': '*.bin filter=slow\n' })
  git(
    server.repo,
    'config',
    'filter.slow.clean',
    'echo $$ > "$SIGNALS/pid"; touch "$SIGNALS/cleaning"; exec sleep 1000',
  )
  const id = await server.start('editor', { prompt: '{"a.bin": "a"}' })
  await signalled(server, 'cleaning')
  const filter = Number(await signalled(server, 'pid'))
  await server.post(id, 'cancel')
  const { status, agentChain } = await server.reach(id, ({ busy }) => !busy)
  assert.equal([status.type, agentChain[0].outcome], ['cancelled', 'cancelled'])
  assert.match((await server.activity(id)).at(-1).content, 'could not take a snapshot')
  await until(() => !isAlive(filter), 'the filter ends')
})

test('a failed merge that is sent again with its Idempotency-Key is tried again, and lands once', async () => {
  const server = await editingServer()
  const { id } = await server.edit({ 'b.txt': 'b' })
  const merge = async () => {
    const { status } = await server.send(
      'POST',
      `/tasks/${id}/merge`,
      {},
      { 'idempotency-key': 'k' },
    )
    return [status, commitCount(server.repo)]
  }
  writeFiles(server.repo, { 'b.txt': 'in the way' })
  assert.equal(
    [await merge(), await merge()],
    [
      [409, 1],
      [409, 1],
    ],
  )
  rmSync(join(server.repo, 'b.txt'))
  assert.equal(
    [await merge(), await merge()],
    [
      [200, 2],
      [200, 2],
    ],
  )
})

test('a double click on merge gives one commit, with or without an Idempotency-Key', async () => {
  const server = await editingServer()
  const doubleClick = async (file, headers) => {
    const { id } = await server.edit({ [file]: 'new' })
    const replies = await Promise.all(
      [1, 2].map(() => server.send('POST', `/tasks/${id}/merge`, {}, headers)),
    )
    assert.is((await eventsOf(server, id, 'merged')).length, 1)
    return [
      replies.map(({ status, body }) => body.reason ?? status).sort(),
      commitCount(server.repo),
    ]
  }
  assert.equal(await doubleClick('b.txt', {}), [[200, 'nothing_new'], 2])
  assert.equal(await doubleClick('c.txt', { 'idempotency-key': 'k' }), [[200, 200], 3])
})

test.run()
