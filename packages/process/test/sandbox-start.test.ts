import { createHash, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { describeStartFailure, findFreePort, openProcessScope } from '../src/index.js'

const closers = []
test.after.each(() => Promise.all(closers.splice(0).map((close) => close())))

const open = async ({ env, ...sandbox } = {}) => {
  const [cwd, recordsFolder] = [tempFolder(), tempFolder()]
  const mounts = [{ type: 'write', path: cwd }]
  const scope = await openProcessScope({
    cwd,
    recordsFolder,
    env: { PATH: process.env.PATH, ...env },
    sandbox: { mounts, variables: [], hosts: [], mayReach: async () => false, ...sandbox },
  })
  closers.push(scope.close)
  const { launch } = scope.serve({ signal: new AbortController().signal })
  const run = async (argv, { input = '', extraEnv } = {}) => {
    const program = (await launch(argv, extraEnv)).right
    program.write(input)
    program.endInput()
    let output = ''
    const { exit, stderrTail } = await program.read((line) => (output += line))
    return { output, code: exit.code, stderrTail }
  }
  return { ...scope, launch, run, recordsFolder }
}

const node = (script, ...args) => [process.execPath, '-e', script, '--', ...args]
const digest = (bytes) => createHash('sha256').update(bytes).digest('hex')

const serve = async (onConnection) => {
  const server = createServer({ allowHalfOpen: true }, (socket) =>
    onConnection(socket.on('error', () => undefined)),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  closers.push(() => void server.close())
  return server.address().port
}

test('a program gets its arguments, variables and input exactly, and nothing from the bridge', async () => {
  const { run } = await open({ env: { LANG: 'xx_YY.UTF-8' } })
  const args = ['', 'héron 鷺', 'a\nb', '-e', '$HOME; `x`', '']
  const extraEnv = { EMPTY: '', PAIR: 'a=é', UNSET: undefined, PERL5OPT: '-MNoSuchModule' }
  const script = `console.log(JSON.stringify([process.argv.slice(1), fs.readFileSync(0, 'utf8'),
    ['EMPTY', 'PAIR', 'UNSET', 'LANG'].map((name) => process.env[name])])); process.exitCode = 3`
  const { output, ...ending } = await run(node(script, ...args), { input: 'é\0\n', extraEnv })
  assert.equal(JSON.parse(output), [args, 'é\0\n', ['', 'a=é', null, 'xx_YY.UTF-8']])
  assert.equal(ending, { code: 3, stderrTail: '' })
})

test('a command that cannot be started says why', async () => {
  const { run, launch } = await open()
  const whyNot = async (...argv) => describeStartFailure((await launch(argv)).left)
  assert.match(await whyNot('echo', 'a\0b'), 'null character')
  assert.match(await whyNot('no-such-program'), 'it was not found')
  const { code, stderrTail } = await run([join(writeFiles(tempFolder(), { text: '' }), 'text')])
  assert.is(code, 127)
  assert.match(stderrTail, /text could not be started: Permission denied/)
})

test('a program that waits for all of its children does not wait for the bridge', async () => {
  const { run } = await open()
  assert.is((await run(['perl', '-e', 'print wait'])).output, '-1')
})

test('many connections carry all their bytes both ways, beside one that nobody reads', async () => {
  const echoes = await serve((socket) => socket.pipe(socket))
  const floods = await serve((socket) => socket.write(Buffer.alloc(20_000_000)))
  const { run } = await open({ hosts: [echoes, floods].map((port) => `localhost:${port}`) })
  const script = `const to = (port) => net.connect({ port, host: '127.0.0.1', allowHalfOpen: true })
    to(${floods}).once('readable', async () => {
      const isEchoed = async (_, at) => {
        const sent = require('crypto').randomBytes(at < 3 ? 8_000_000 : 1000)
        return sent.equals(Buffer.concat(await to(${echoes}).end(sent).toArray()))
      }
      console.log((await Promise.all(Array.from({ length: 200 }, isEchoed))).filter(Boolean).length)
      process.exit()
    })`
  assert.is((await run(node(script))).output, '200\n')
})

test('a served port can be called from outside, and a call that nobody takes is ended', async () => {
  const [port, unused] = [await findFreePort(), await findFreePort()]
  const { launch } = await open({ servedPorts: [port, unused] })
  const script = `net.createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket))
    .listen(${port}, '127.0.0.1', () => console.log('Ready'))`
  const program = (await launch(node(script))).right
  await new Promise((resolve) => program.read(resolve))
  const call = (to, bytes) =>
    connect({ port: to, host: '127.0.0.1', allowHalfOpen: true }).end(bytes).toArray()
  for (let count = 0; count < 5; count++)
    assert.equal(await call(unused, 'Hello').catch(() => []), [])
  const sent = [1, 3_000_000, 100].map((size) => randomBytes(size))
  const replies = await Promise.all(sent.map((bytes) => call(port, bytes)))
  assert.equal(
    replies.map((chunks) => digest(Buffer.concat(chunks))),
    sent.map(digest),
  )
})

/** bubblewrap twice, the bridge, and the process that becomes the program. */
const startAhead = async (scope, argv) => {
  await scope.startAhead(argv)
  const names = () =>
    scope.processes().map((it) => readFileSync(`/proc/${parseInt(it)}/comm`, 'utf8'))
  await until(() => attempt(names)?.sort().join('') === 'baton-bridge\nbwrap\nbwrap\nperl\n')
  return scope.processes()
}

const attempt = (read) => E.toUnion(E.tryCatch(read, () => null))

test('a sandbox that was started ahead takes the program', async () => {
  const scope = await open()
  const [outermost] = await startAhead(scope, ['cat'])
  const program = (await scope.launch(['cat', '-u'])).right
  program.write('Hello\n')
  assert.is(await new Promise((resolve) => program.read(resolve)), 'Hello\n')
  assert.ok(scope.processes().includes(outermost))
})

test('another takes its place if the command needs other files, or if it has died', async () => {
  const script = join(writeFiles(tempFolder(), { 'greet.sh': 'echo Hello' }), 'greet.sh')
  const first = await open()
  await startAhead(first, ['sh'])
  assert.is((await first.run(['sh', script])).output, 'Hello\n')

  const second = await open()
  const pids = (await startAhead(second, ['sh', script])).map((it) => parseInt(it))
  process.kill(pids[0], 'SIGKILL')
  await until(() => !existsSync(`/proc/${pids[0]}`))
  assert.is((await second.run(['sh', script])).output, 'Hello\n')
})

test('one that is never used leaves nothing behind', async () => {
  const scope = await open()
  await startAhead(scope, ['cat'])
  await scope.close()
  await until(() => scope.processes().length === 0)
  assert.equal(readdirSync(scope.recordsFolder), [])
})

test('nor does one that is closed while bubblewrap is still starting', async () => {
  for (let round = 0; round < 40; round++) {
    const scope = await open()
    await scope.startAhead(['cat'])
    await setTimeout(round % 4)
    await scope.close()
    await until(() => scope.processes().length === 0)
  }
})

test.run()
