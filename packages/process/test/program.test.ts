import { spawn } from 'node:child_process'
import { chmodSync, existsSync, readdirSync } from 'node:fs'
import { join, relative } from 'node:path'
import { isAlive, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { describeFailure, describeStartFailure, endLeftovers } from '../src/index.js'
import { findOnPath, withProgram } from '../src/index.js'
import { processTable } from '../src/process-table.js'

const shell = (script) => ['/bin/sh', '-c', script]

const run = async (argv, { onLine, ...more } = {}) => {
  const lines = []
  const recordsFolder = tempFolder()
  const { signal } = new AbortController()
  const env = { PATH: process.env.PATH }
  const options = { argv, recordsFolder, cwd: tempFolder(), env, signal, ...more }
  const result = await withProgram(options, (program) =>
    program.read((line) => (lines.push(line.trim()), onLine?.())),
  )
  assert.equal(readdirSync(recordsFolder), [], 'the record is removed')
  return { ...result, lines }
}

test('how a program ended is a value, and can be put in words', async () => {
  const failed = (await run(shell('printf "\\033[31mbad\\033[0m" >&2; exit 3'))).right
  assert.equal(failed.exit, { type: 'exited', code: 3 })
  assert.is(describeFailure(failed), '"/bin/sh" exited with code 3: bad')
  const killed = (await run(shell('kill -KILL $$'))).right
  assert.is(
    describeFailure(killed, 'It'),
    'It was ended by SIGKILL and wrote nothing to standard error.',
  )
  assert.is(describeFailure((await run(shell('true'))).right), null)
})

test('a failure to start is told apart by its code, whatever the program is called', async () => {
  const missing = (await run(['no such program'])).left
  assert.match(describeStartFailure(missing), 'not found. Give each argument as an item of its own')
  const plainFile = join(writeFiles(tempFolder(), { ENOENT: '' }), 'ENOENT')
  const others = [(await run([plainFile])).left, (await run(['sh', '\0'])).left]
  const [notExecutable, other] = others.map(describeStartFailure)
  assert.is(notExecutable, `Could not start "${plainFile}": it is not executable.`)
  assert.is(other, `Could not start "sh": ${others[1].cause.message}.`)
})

test("a program gets its files, but not Baton's secrets or git's location", async () => {
  const argv = async (writeFile) => [
    ...shell('echo "$0"; echo "$KEPT$BATON_TOKEN$GIT_DIR"; cat "$0"'),
    await writeFile('note', 'hello'),
  ]
  const env = { PATH: process.env.PATH, KEPT: 'kept', BATON_TOKEN: 'x', GIT_DIR: 'y' }
  const [path, ...rest] = (await run(argv, { env })).lines
  assert.equal([existsSync(path), rest], [false, ['kept', 'hello']])
})

test('what a program leaves running is ended with it', async () => {
  const { lines } = await run(shell('sleep 600 & echo $!'))
  assert.not(isAlive(Number(lines[0])))
})

test('an abort ends a program, even one that ignores SIGTERM', async () => {
  const stop = new AbortController()
  const options = { signal: stop.signal, onLine: () => stop.abort() }
  const { right } = await run(shell('trap "" TERM; echo ready; exec sleep 600'), options)
  assert.equal(right.exit, { type: 'killed', signal: 'SIGKILL' })
})

test('the processes that a stored record names are ended, and damaged records are removed', async () => {
  const marker = `BATON_MARK_TEST_${process.pid}`
  const sinceMs = processTable.nowMs() - 2000
  const env = { PATH: process.env.PATH, [marker]: '1' }
  const { pid } = spawn('sleep', ['600'], { env, stdio: 'ignore' })
  await until(() => processTable.find(pid)?.hasVariable(marker))
  const record = { marker, boot: processTable.boot(), sinceMs, seenMs: sinceMs, leader: null }
  const root = writeFiles(tempFolder(), {
    'A/processes.json': JSON.stringify(record),
    'B/processes.json': '{',
  })
  await endLeftovers(root)
  assert.equal([isAlive(pid), readdirSync(root)], [false, []])
})

test('only an executable file in an absolute folder of PATH is found', () => {
  const folder = writeFiles(tempFolder(), { tool: '', plain: '', 'folder/x': '' })
  const tool = join(folder, 'tool')
  chmodSync(tool, 0o755)
  const found = ['tool', 'plain', 'folder', ''].map((name) => findOnPath(name, { PATH: folder }))
  assert.equal(found, [tool, null, null, null])
  assert.is(findOnPath('tool', { PATH: relative('.', folder) }), null)
  assert.equal([findOnPath(tool, {}), findOnPath('sh', {})], [tool, null])
})

test.run()
