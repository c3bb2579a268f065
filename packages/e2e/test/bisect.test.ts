import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, until, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'
import { serveRecord } from './support/record.js'

const test = serverSuite('bisect')

test("it finds a nested handoff, through a crash, and leaves the task's files alone", async () => {
  const { server, finish } = await serveRecord()
  const THEN = [1, 2, 3, 4, 5, 6].map((at) => ({ [`${at}.txt`]: at === 4 ? 'BAD' : 'good' }))
  const { id, worktree } = await finish({ '0.txt': 'good', THEN })
  const status = git(worktree, 'status', '--porcelain')
  assert.is((await server.send('POST', `/tasks/${id}/bisect`, {})).status, 422)

  const command =
    'touch litter; while test -e "$SIGNALS/hold"; do sleep 0.05; done; ! grep BAD *.txt'
  server.signal('hold')
  assert.is((await server.post(id, 'bisect', { command })).bisect.state, 'running')
  assert.is((await server.send('POST', `/tasks/${id}/bisect`, { command })).status, 409)
  await server.restart('SIGKILL')
  rmSync(join(server.signals, 'hold'))
  const { bisect } = await server.reach(id, (it) => it.bisect.state !== 'running')
  assert.equal(
    [bisect.state, bisect.handoffIndex, bisect.runs, bisect.output.trim()],
    ['found', 4, 5, '4.txt:BAD'],
  )
  assert.is(git(worktree, 'status', '--porcelain'), status)

  const ask = (line) => runBaton(['bisect', id, line, '--data-dir', server.dataDir])
  const found = await ask('test -e 2.txt || exit 0; test -e 3.txt && exit 1; exit 125')
  assert.equal([found.code, /any of: handoff 2, handoff 3\./.test(found.stdout)], [1, true])
  writeFiles(worktree, { 'mine.txt': 'x' })
  assert.match((await ask('test ! -e mine.txt')).stdout, 'edit by hand')

  server.signal('hold')
  await server.post(id, 'bisect', { command })
  assert.is((await server.ok('DELETE', `/tasks/${id}/bisect`)).bisect.reason, 'stopped')
  await until(async () => !(await server.task(id)).busy)
})

test.run()
