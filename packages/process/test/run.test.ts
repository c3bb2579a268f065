import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { isAlive, read, tempFolder, until } from '@baton/testkit/scratch'
import { runCommand } from '../src/index.js'

const run = (script, more = {}, signal = new AbortController().signal) =>
  runCommand(
    {
      argv: ['/bin/sh', '-c', script],
      cwd: tempFolder(),
      env: { PATH: process.env.PATH },
      timeLimitMs: 600_000,
      ...more,
    },
    signal,
  )()

const pidIn = (cwd) => until(() => existsSync(join(cwd, 'pid')) && Number(read(cwd, 'pid')))

test('a command gets its input and environment, and any exit code is a result', async () => {
  const env = { PATH: process.env.PATH, WORD: 'é' }
  const ran = await run('cat; echo "$WORD$HOME" >&2; exit 3', { input: 'in', env })
  assert.equal(ran.right, { code: 3, stdout: 'in', stderr: 'é\n' })
})

test('streamed output is not collected as well', async () => {
  const chunks = []
  const ran = await run('echo out', { onOutput: (chunk) => chunks.push(chunk) })
  assert.equal([Buffer.concat(chunks).toString(), ran.right.stdout], ['out\n', ''])
})

test('a program that is missing is not started', async () => {
  const { left } = await run('', { argv: [join(tempFolder(), 'missing')] })
  assert.equal([left.type, left.cause.code], ['not_started', 'ENOENT'])
})

test('a command is not started under a signal that has aborted', async () => {
  const cwd = tempFolder()
  assert.equal((await run('touch ran', { cwd }, AbortSignal.abort())).left, { type: 'cancelled' })
  assert.not(existsSync(join(cwd, 'ran')))
})

test('a command is ended at its time limit', async () => {
  assert.is((await run('sleep 600', { timeLimitMs: 1 })).left.type, 'timed_out')
})

for (const [holds, redirect] of [
  ['holds the pipes', ''],
  ['has closed the pipes', '>/dev/null 2>&1'],
])
  test(`an abort kills a child that ignores SIGTERM and ${holds}`, async () => {
    const [cwd, stop] = [tempFolder(), new AbortController()]
    const child = `sh -c 'trap "" TERM; echo $$ > pid; exec sleep 600' ${redirect}`
    const running = run(`${child} & wait`, { cwd }, stop.signal)
    const pid = await pidIn(cwd)
    stop.abort()
    assert.equal((await running).left, { type: 'cancelled' })
    await until(() => !isAlive(pid))
  })

test('an abort does not wait for a program that left the group with the pipes', async () => {
  const [cwd, stop] = [tempFolder(), new AbortController()]
  const script = `const { pid } = child_process.spawn('sleep', ['600'], { detached: true, stdio: 'inherit' })
    fs.writeFileSync('pid', String(pid))`
  const running = run('', { cwd, argv: [process.execPath, '-e', script] }, stop.signal)
  const pid = await pidIn(cwd)
  stop.abort()
  assert.equal((await running).left, { type: 'cancelled' })
  process.kill(pid)
})

test.run()
