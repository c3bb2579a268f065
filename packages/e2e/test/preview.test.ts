// A task's preview and its shell, through the API and the command line.
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import * as assert from 'uvu/assert'
import { WebSocket } from 'ws'
import { SHELL_PROTOCOL, tokenProtocol } from '@baton/shared/internal'
import { cleanEnvironment } from '@baton/testkit/programs'
import { isAlive, makeRepo, read, until, writeFiles } from '@baton/testkit/scratch'
import { afterTest, runBaton, serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('the preview and the shell')

const VITE = fileURLToPath(new URL('../../../node_modules/vite/bin/vite.js', import.meta.url))
const TOKEN = 'a(secret)token'

/** Answers with what it can see. With the argument `held`, it listens once the file `go` is there. */
const DEV = `const fs = require('fs'), { env, pid, argv } = process
const read = (path) => (fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : null)
const server = require('http').createServer((_, response) => {
  const seen = { pid, env, page: read('page.txt'), setUp: read('setup.txt'), key: read(env.HOME + '/key') }
  response.setHeader('x-frame-options', 'DENY').end(JSON.stringify(seen))
})
fs.appendFileSync('starts.txt', 'x')
console.log('\\x1b[32mbooting\\x1b[0m')
const listen = () => argv[2] === 'held' && !fs.existsSync('go') ? setTimeout(listen, 20) : server.listen(env.PORT, 'localhost')
listen()`

const writer = async ({ fs, signal, waitFor, done }) => {
  fs.writeFileSync('page.txt', 'by the agent')
  signal('written')
  await waitFor('finish')
  await done()
}

const serve = async (config = {}, options = {}) => {
  const repo = makeRepo({ 'dev.cjs': DEV, 'page.txt': 'first', 'index.html': '<h1>One</h1>' })
  const configure = (it) => writeFiles(repo, { '.baton/config.json': JSON.stringify(it) })
  configure({ dev: 'node dev.cjs', ...config })
  const env = { ...cleanEnvironment(), BATON_TOKEN: TOKEN }
  const server = await startServer({ repo, env, agents: { writer }, ...options })
  const preview = (id, method = 'GET') => server.ok(method, `/tasks/${id}/preview`)
  const previewUntil = (id, holds) => until(() => preview(id).then((it) => holds(it) && it))
  const settled = (id) => previewUntil(id, ({ state }) => state !== 'starting')
  const show = async (id) => (await preview(id, 'POST'), settled(id))
  const baton = (args, more) =>
    runBaton([...args, '--data-dir', server.dataDir], { env: { ...env, ...more } })
  return Object.assign(server, { configure, preview, previewUntil, settled, show, baton })
}

const seenBy = async ({ url, detail, log }) => {
  assert.ok(url, `${detail}\n${log}`)
  return (await fetch(url)).json()
}

const isClosed = (url) =>
  fetch(url).then(
    () => false,
    () => true,
  )

const send = async (url, options, body) => {
  const [reply] = await once(request(url, options).end(body), 'response')
  return { status: reply.statusCode, body: await text(reply) }
}

const connect = (url, protocols, options) => {
  const socket = new WebSocket(url.replace('http', 'ws'), protocols, options)
  const messages = []
  socket.on('message', (data) => messages.push(JSON.parse(data))).on('error', () => undefined)
  afterTest(() => socket.terminate())
  return Object.assign(socket, { messages })
}

const openShell = (server, id, { token = TOKEN, ...options } = {}) => {
  const protocols = [SHELL_PROTOCOL, tokenProtocol(token)]
  const socket = connect(`${server.url}/api/tasks/${id}/shell`, protocols, options)
  const screen = () => socket.messages.map(({ data }) => data ?? '').join('')
  const shows = (pattern) =>
    until(
      () => pattern.exec(screen()),
      () => `${pattern} in ${JSON.stringify(socket.messages.slice(-5))}`,
    )
  const tell = async (message) => {
    await until(() => socket.messages.length > 0)
    socket.send(JSON.stringify(message))
  }
  const type = (line) => tell({ type: 'input', data: `${line}\r` })
  const last = () => until(() => socket.messages.find((it) => it.type !== 'output'))
  /** Gives the ids of the shell and of a job that outlives a hangup. */
  const startJob = async () => {
    await type(`(trap '' HUP; exec sleep 600) & echo "ids $$ $!."`)
    return (await shows(/ids (\d+) (\d+)\./)).slice(1).map(Number)
  }
  return Object.assign(socket, { screen, shows, tell, type, last, startJob })
}

test('each task gets one dev server on a port of its own, set up first, also during a turn', async () => {
  const server = await serve({ dev: ['node', 'dev.cjs', 'held'], setup: 'echo once >> setup.txt' })
  const { id } = await server.create()
  assert.equal(await server.preview(id), {
    ...{ state: 'stopped', url: null, log: '', detail: null },
    command: 'node dev.cjs held',
  })
  await Promise.all([server.preview(id, 'POST'), server.preview(id, 'POST')])
  const booting = await server.previewUntil(id, ({ log }) => log)
  assert.equal([booting.state, booting.url, booting.log], ['starting', null, 'booting\n'])
  const { worktree } = await server.task(id)
  writeFiles(worktree, { go: '' })
  const first = await server.settled(id)
  const seen = await seenBy(first)
  assert.equal([first.state, seen.page, seen.setUp], ['running', 'first', 'once\n'])
  assert.not.ok(JSON.stringify(seen.env).includes(TOKEN))
  assert.equal([await server.show(id), read(worktree, 'starts.txt')], [first, 'x'])

  server.configure({ dev: 'node dev.cjs' })
  const busy = await server.start('writer')
  await signalled(server, 'written')
  const second = await server.show(busy)
  assert.is((await seenBy(second)).page, 'by the agent')
  assert.is(new Set([server.url, first.url, second.url]).size, 3)
  server.signal('finish')
  await server.reach(busy, 'completed')

  assert.is((await fetch(first.url)).headers.get('x-frame-options'), null)
  assert.is((await send(first.url, { headers: { host: 'other.example' } })).status, 403)
  const policy = (await fetch(server.url)).headers.get('content-security-policy')
  assert.match(policy, 'frame-src http://127.0.0.1:*')
  assert.is((await server.preview(id, 'DELETE')).state, 'stopped')
  assert.equal([isAlive(seen.pid), await isClosed(first.url)], [false, true])
})

test('a preview says why it cannot start, has failed, or has stopped by itself', async () => {
  const server = await serve({ dev: null })
  const refuses = async (on, id, reason) => {
    const { status, body } = await on.send('POST', `/tasks/${id}/preview`)
    assert.equal([status, (await on.preview(id)).detail], [422, body.detail])
    assert.match(body.detail, reason)
  }
  const { id } = await server.create()
  await refuses(server, id, 'no dev command')
  const foreign = await server.create('A task', makeRepo({ '.baton/config.json': '{"dev":"ls"}' }))
  await refuses(server, foreign.id, 'not trusted')
  const open = await serve({}, { args: ['--host', '0.0.0.0', '--allowed-host', 'baton.test'] })
  await refuses(open, (await open.create()).id, '--host 0.0.0.0')

  const ending = async (config) => (server.configure(config), server.show(id))
  const loud = await ending({
    dev: `node -e "console.log('line\\n'.repeat(1e5) + 'last')"; exit 3`,
  })
  assert.equal([loud.state, loud.detail], ['failed', 'The dev command exited with code 3.'])
  assert.ok(loud.log.endsWith('line\nlast\n') && loud.log.length <= 16_000)
  assert.match((await ending({ dev: ['no-such-program'] })).detail, 'not found')
  const deaf = await ending({ dev: 'echo $$; sleep 600', preview: { startSeconds: 1 } })
  assert.match(deaf.detail, /did not answer on port \d+ within 1 s/)
  assert.not.ok(isAlive(Number(deaf.log)))

  const { pid } = await seenBy(await ending({ dev: 'node dev.cjs', preview: { idleSeconds: 2 } }))
  await until(() => !isAlive(pid))
  const idle = await server.previewUntil(id, ({ state }) => state === 'stopped')
  assert.is(idle.detail, 'Nobody had used it for 2 s.')
})

test('a sandbox ends a preview that ran without one, and confines the next, where vite reloads', async () => {
  const server = await serve()
  writeFiles(server.env.HOME, { key: 'private' })
  const { id } = await server.create()
  const unconfined = await seenBy(await server.show(id))
  await server.ok('PUT', `/tasks/${id}/access`, { sandbox: true })
  assert.match((await server.previewUntil(id, ({ detail }) => detail)).detail, 'sandbox')
  assert.not.ok(isAlive(unconfined.pid))
  assert.equal([unconfined.key, (await seenBy(await server.show(id))).key], ['private', null])

  await server.preview(id, 'DELETE')
  server.configure({ dev: `node '${VITE}' --port $PORT --strictPort` })
  const { url, log } = await server.show(id)
  assert.ok(url, log)
  assert.match(await (await fetch(url)).text(), '<h1>One</h1>')
  const [, token] = /wsToken = "(.+?)"/.exec(await (await fetch(`${url}/@vite/client`)).text())
  const { messages } = connect(`${url}/?token=${token}`, 'vite-hmr', { origin: url })
  await until(() => messages.some(({ type }) => type === 'connected'))
  const { worktree } = await server.task(id)
  await until(() => {
    writeFiles(worktree, { 'index.html': '<h1>Two</h1>' })
    return messages.some(({ type }) => type === 'full-reload')
  })
})

test('a shell needs the token and the right site, is shared, and keeps its screen', async () => {
  const server = await serve({ setup: 'exit 1' })
  const { id } = await server.create()
  const statusFor = async (options) =>
    (await once(openShell(server, id, options), 'unexpected-response'))[1].statusCode
  assert.is(await statusFor({ token: 'wrong' }), 401)
  assert.is(await statusFor({ origin: 'http://127.0.0.1:1' }), 403)
  assert.is(await statusFor({ headers: { host: 'other.example' } }), 403)
  assert.is((await server.task(id)).worktree, null)
  assert.match((await openShell(server, 'none').last()).detail, 'There is no task')
  const headers = {
    ...{ connection: 'Upgrade', upgrade: 'h2c' },
    ...{ authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
  }
  const offer = await send(
    `${server.url}/api/tasks`,
    { method: 'POST', headers },
    '{"description":"a"}',
  )
  assert.is(offer.status, 201)

  const [one, two] = [openShell(server, id, { origin: server.url }), openShell(server, id)]
  await one.tell({ type: 'resize', cols: 200, rows: 30 })
  await one.type('echo "at $PWD with <$BATON_TOKEN> $((6 * 7))"')
  const [, folder, token] = await two.shows(/at (\/.*) with <(.*)> 42/)
  assert.equal([folder, token], [(await server.task(id)).worktree, ''])
  await two.type('node -p "process.stdout.columns + \'wide\'"')
  await one.shows(/200wide/)
  // Whatever the server holds open, an agent's program could inherit.
  const held = spawnSync('ls', ['-l', `/proc/${server.run.child.pid}/fd`], { encoding: 'utf8' })
  assert.not.match(held.stdout, 'ptmx')
  for (const socket of [one, two]) socket.terminate()

  const reloaded = openShell(server, id)
  await reloaded.shows(/with <> 42/)
  const pids = await reloaded.startJob()
  await reloaded.type('exit 7')
  assert.equal([await reloaded.last(), pids.filter(isAlive)], [{ type: 'exit', code: 7 }, []])
  const fresh = openShell(server, id)
  await fresh.type('echo $((7 * 7))th')
  await fresh.shows(/49th/)
  assert.not.match(fresh.screen(), 'wide')
  fresh.send('{"type":"resize","cols":0}')
  assert.is((await fresh.last()).type, 'refused')
})

test('a viewer that does not read holds a flood back, and is then dropped', async () => {
  const server = await serve()
  const { id } = await server.create()
  const [stalled, reader] = [openShell(server, id), openShell(server, id)]
  await until(() => stalled.messages.length > 0)
  stalled.pause()
  // Each of these characters takes six bytes in a message.
  await reader.type(`node -e "console.log('\\x01'.repeat(3e6))"; echo $((6 * 7))nd`)
  await until(() => reader.messages.slice(-5).some(({ data }) => data.includes('42nd')))
  stalled.resume()
  await once(stalled, 'close')
  assert.not.match(stalled.screen(), '42nd')
  const late = openShell(server, id)
  await late.shows(/42nd/)
  assert.ok(late.screen().length < 10_000)
})

test('both end with all that they started: at clean, kill -9, a stop and delete', async () => {
  const server = await serve()
  server.signal('finish')
  const { id, worktree } = await server.reach(await server.start('writer'), 'completed')
  const occupy = async () => {
    const shell = openShell(server, id)
    const [job, seen] = await Promise.all([shell.startJob(), server.show(id).then(seenBy)])
    assert.is(seen.page, 'by the agent')
    return { shell, living: () => [seen.pid, ...job].filter(isAlive) }
  }

  for (let round = 0; round < 2; round++) {
    const { shell, living } = await occupy()
    await server.ok('POST', '/clean', {})
    assert.equal([living(), existsSync(worktree)], [[], false])
    assert.match((await shell.last()).detail, 'worktree was removed')
  }
  const killed = await occupy()
  await server.restart('SIGKILL')
  assert.equal([killed.living(), (await server.preview(id)).state], [[], 'stopped'])
  const stopped = await occupy()
  assert.equal([(await server.run.stop()).code, stopped.living()], [0, []])
  await server.boot()
  const deleted = await occupy()
  await server.ok('DELETE', `/tasks/${id}`)
  assert.equal([deleted.living(), existsSync(worktree)], [[], false])
})

test('baton preview, shell and edit', async () => {
  const server = await serve()
  const { id } = await server.create()
  const started = await server.baton(['preview', id])
  assert.is(started.stdout, `${(await server.preview(id)).url}\n`, started.stderr)
  await server.baton(['preview', id, '--stop'])
  assert.ok(await isClosed(started.stdout.trim()))

  const { worktree } = await server.task(id)
  const [shell, edit, noEditor] = await Promise.all([
    server.baton(['shell', id], { SHELL: 'env' }),
    server.baton(['edit', id], { VISUAL: 'echo opens', EDITOR: 'false' }),
    server.baton(['edit', id]),
  ])
  assert.ok(shell.stdout.includes(`PWD=${worktree}\n`) && !shell.stdout.includes(TOKEN))
  assert.equal([edit.stdout, noEditor.code], [`opens ${worktree}\n`, 2])
})

test.run()
