// What the merge queue takes for the base, its check and its files.
import { chmodSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { checkedFiles, serveLanding } from '@baton/testkit/landing'
import { git, makeRepo, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { serverSuite } from '@baton/testkit/server'

const test = serverSuite('the base of a merge queue')

const once = { repairs: 0 }

test("the branch's own check sees all its files, whatever is checked out, and a changed check runs again", async () => {
  const files = { 'far/away.txt': 'x', 'strict.sh': 'test -e far/away.txt && test ! -e b.txt' }
  const { server, repo, finish, landing, runs } = await serveLanding({ files })
  const [bad, second] = [await finish({ 'a.txt': 'BAD' }), await finish({ 'b.txt': 'b' })]
  const stricter = await finish({})
  writeFiles((await server.task(stricter)).worktree, {
    '.baton/config.json': '{ "check": "sh strict.sh" }',
  })
  git(repo, 'switch', '-qc', 'older')
  git(repo, 'rm', '-rq', '.baton')
  git(repo, 'commit', '-qm', 'No check')
  git(repo, 'sparse-checkout', 'set', 'near')
  await server.post(bad, 'land', once)
  assert.match((await landing(bad, 'failed')).landing.output, 'is bad')

  const before = runs().length
  server.signal('hold')
  for (const id of [stricter, second]) await server.post(id, 'land', once)
  await until(() => runs().length === before + 2)
  await rm(join(server.signals, 'hold'))
  assert.match((await landing(second, 'failed')).landing.detail, 'check fails: sh strict.sh')
})

test('checks can take turns, a setup can have more inputs, and a base that has broken is not blamed', async () => {
  const check =
    'test ! -e "$SIGNALS/down" && mkdir "$SIGNALS/port" && sleep 0.2 && rm -r "$SIGNALS/port" && ! grep BAD deps/*'
  const config = { check, checkAlone: true, setup: 'sh gen.sh', setupInputs: ['shared.txt'] }
  const files = { 'gen.sh': 'mkdir -p deps; cat shared.txt > deps/made' }
  const { server, finish, landing } = await serveLanding({ config, files })
  const ids = []
  for (const name of ['a.txt', 'b.txt', 'shared.txt', 'c.txt'])
    ids.push(await finish({ [name]: 'BAD' }))
  for (const id of ids.slice(0, 3)) await server.post(id, 'land', once)
  await landing(ids[2], 'failed')
  assert.equal(
    [(await server.task(ids[0])).landing.state, (await server.task(ids[1])).landing.state],
    ['landed', 'landed'],
  )
  server.signal('down')
  await server.post(ids[3], 'land', once)
  assert.match((await server.reach(ids[3], 'landing')).landing.detail, 'main is already red')
})

test('a hook has a time limit, and a repair that undoes all the work is no landing', async () => {
  const { server, repo, finish, landing } = await serveLanding({ config: { checkSeconds: 3 } })
  const id = await finish({ 'shared.txt': 'BAD' })
  writeFiles(server.signals, { repair: JSON.stringify({ 'shared.txt': 'one\n' }) })
  await server.post(id, 'land')
  assert.match((await landing(id, 'failed')).landing.detail, 'no work to land')
  const hooks = writeFiles(join(repo, '.git/hooks'), { 'pre-commit': '#!/bin/sh\nsleep 600' })
  chmodSync(join(hooks, 'pre-commit'), 0o755)
  const other = await finish({ 'a.txt': 'a' })
  await server.post(other, 'land')
  assert.match((await landing(other, 'failed')).landing.detail, 'hook was stopped at the limit')
})

test('on a remote, commits that were taken off stay off, and a declined push holds nobody up', async () => {
  const { server, describe, landing, runs } = await serveLanding()
  const source = makeRepo(checkedFiles())
  git(writeFiles(source, { 'secret.txt': 's' }), 'add', '.')
  git(source, 'commit', '-qm', 'Secret')
  const remote = tempFolder('remote')
  git(source, 'clone', '-q', '--bare', '.', remote)
  const refusing = '#!/bin/sh\nread old new ref\n! git log -1 --format=%s $new | grep Unwanted'
  chmodSync(
    join(writeFiles(join(remote, 'hooks'), { 'pre-receive': refusing }), 'pre-receive'),
    0o755,
  )
  const repo = `file://${remote}`
  await server.ok('POST', '/repo/trust', { path: repo, trusted: true })
  const finish = async (files) => {
    const { id } = await server.ok('POST', '/tasks', { description: describe(files), repo })
    await server.post(id, 'start', { agentName: 'builder' })
    return (await server.reach(id, 'completed')).id
  }
  const [declined, wanted] = [await finish({ 'a.txt': 'a' }), await finish({ 'b.txt': 'b' })]
  await server.post(declined, 'land', { message: 'Unwanted' })
  assert.match((await landing(declined, 'failed')).landing.detail, 'declined')
  server.signal('hold')
  await server.post(wanted, 'land', { message: 'Wanted' })
  await until(() => runs().length === 2)
  git(remote, 'update-ref', 'refs/heads/main', 'main^')
  await rm(join(server.signals, 'hold'))
  await landing(wanted, 'landed')
  assert.is(git(remote, 'log', '--format=%s'), 'Wanted\nBegin')
  assert.not.match(git(remote, 'ls-tree', '--name-only', 'main'), 'secret')
})

test.run()
