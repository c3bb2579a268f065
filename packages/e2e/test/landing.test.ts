// The merge queue, with real git and real checks.
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { serveLanding } from '@baton/testkit/landing'
import { git, read, until, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'

const test = serverSuite('the merge queue')

const release = ({ signals }, name = 'hold') => rmSync(join(signals, name))
const repairWith = ({ signals }, files) => writeFiles(signals, { repair: JSON.stringify(files) })

const commitByHand = (repo, files) => {
  git(writeFiles(repo, files), 'add', ...Object.keys(files))
  git(repo, 'commit', '-q', '-m', 'By hand')
}

test('of two that pass alone and fail together, the second is repaired, and the others go on', async () => {
  const { server, repo, finish, landing, runs, trees } = await serveLanding()
  const ids = []
  for (const files of [{ 'a.claim': '1' }, { 'b.claim': '1' }, { 'c.claim': '3' }])
    ids.push(await finish(files))
  server.signal('hold')
  repairWith(server, { 'b.claim': '2', WAIT: 'repair now' })
  for (const [at, id] of ids.entries())
    assert.is((await server.post(id, 'land', { message: `Task ${at}` })).landing.position, at + 1)
  assert.is((await server.send('POST', `/tasks/${ids[0]}/land`, {})).status, 409)
  await until(() => runs().length === 3, 'all three are checked at once')
  assert.equal(
    (await server.ok('GET', '/queue')).items.map(({ id }) => id),
    ids,
  )
  assert.equal(trees(), [])
  release(server)

  await landing(ids[2], 'landed')
  const { agentChain } = await landing(ids[1], 'repairing')
  assert.match(agentChain[1].input, /claimed twice: 1[^]*Task 0/)
  server.signal('repair now')
  const last = await landing(ids[1], 'landed')
  assert.equal(
    [git(repo, 'log', '--format=%s'), last.landing.commit, last.unmerged, read(repo, 'b.claim')],
    ['Task 1\nTask 2\nTask 0\nBegin', git(repo, 'rev-parse', 'main'), false, '2'],
  )
  assert.equal(
    trees().filter((tree) => !runs().includes(tree)),
    [],
  )
  assert.is(git(repo, 'status', '--porcelain'), '')
})

test('a conflict and a hook go back to the agent, and after its tries the task waits for the user', async () => {
  const { server, repo, finish, landing } = await serveLanding()
  const [first, second, third] = [
    await finish({ 'shared.txt': 'two\n' }),
    await finish({ 'shared.txt': 'three\n' }),
    await finish({ 'todo.txt': 'TODO' }),
  ]
  const { overlaps, behind } = await server.ok('GET', `/tasks/${second}/drift`)
  assert.equal(
    [behind, overlaps.map(({ taskId, files }) => [taskId, files])],
    [0, [[first, ['shared.txt']]]],
  )
  const hooks = {
    'pre-commit': '#!/bin/sh\n! git diff --cached | grep "^+TODO"',
    'commit-msg': '#!/bin/sh\necho "\nHooked: yes" >> "$1"',
  }
  for (const name of Object.keys(hooks))
    chmodSync(join(writeFiles(join(repo, '.git/hooks'), { [name]: hooks[name] }), name), 0o755)

  for (const id of [first, second]) await server.post(id, 'land')
  const stuck = await landing(second, 'failed')
  assert.equal(
    [stuck.status.reason, stuck.agentChain.length, stuck.landing.repairs],
    ['landing', 3, 2],
  )
  assert.match(stuck.agentChain[1].input, 'these files conflict:\n\n- shared.txt')
  assert.match(git(repo, 'log', '-1', '--format=%B'), 'Hooked: yes')
  writeFiles(stuck.worktree, { 'shared.txt': 'both\n' })
  const landed = await runBaton(['land', second, '--data-dir', server.dataDir])
  assert.equal(
    [landed.code, read(repo, 'shared.txt'), (await server.task(second)).status.type],
    [0, 'both\n', 'completed'],
  )

  await server.post(third, 'land', { repairs: 1 })
  assert.match(
    (await landing(third, 'failed')).agentChain[1].input,
    /pre-commit hook refused. \+TODO/,
  )
  await server.post(third, 'land', { noVerify: true })
  await landing(third, 'landed')
})

test('a base that moves is checked again, a checkout in the way is waited for, and a red base is not blamed', async () => {
  const { server, repo, finish, landing, runs, trees } = await serveLanding()
  const [first, second, mend] = [
    await finish({ 'a.txt': 'a' }),
    await finish({ 'b.txt': 'b' }),
    await finish({}),
  ]
  server.signal('hold')
  await server.post(first, 'land')
  await until(() => runs().length === 1)
  commitByHand(repo, { 'mine.txt': 'mine' })
  await until(() => runs().length === 2)
  writeFiles(repo, { 'a.txt': 'my own' })
  release(server)
  const held = await server.reach(first, 'landing')
  assert.equal(
    [held.landing.state, /uncommitted work.*a\.txt/.test(held.landing.detail), read(repo, 'a.txt')],
    ['queued', true, 'my own'],
  )
  rmSync(join(repo, 'a.txt'))
  await landing(first, 'landed')
  assert.is(trees().at(-1), runs().at(-1))

  commitByHand(repo, { 'mine.txt': 'BAD' })
  await server.post(second, 'land')
  assert.match((await server.reach(second, 'landing')).landing.detail, 'main is already red')
  const updated = await server.post(mend, 'update')
  assert.equal(
    [read(updated.worktree, 'mine.txt'), (await server.ok('GET', `/tasks/${mend}/diff`)).files],
    ['BAD', []],
  )
  writeFiles(updated.worktree, { 'mine.txt': 'mended' })
  await server.post(mend, 'land')
  assert.is((await landing(second, 'landed')).agentChain.length, 1)
})

test('a task leaves on request, on a message and when deleted, and a crash lands nothing twice', async () => {
  const { server, repo, finish, landing, runs, trees } = await serveLanding({
    args: ['--max-agents', '2'],
  })
  const ids = []
  for (const name of 'abcde') ids.push(await finish({ [`${name}.txt`]: name }))
  const [a, b, c, d, e] = ids
  const refused = await server.send('POST', `/tasks/${a}/land`, { expectTree: '0'.repeat(40) })
  assert.equal(
    [refused.status, refused.body.reason, (await server.task(a)).landing],
    [409, 'changed', null],
  )
  server.signal('hold')
  for (const id of ids) await server.post(id, 'land')
  await until(() => runs().length === 2)
  assert.is((await server.ok('DELETE', `/tasks/${a}/land`)).landing, null)
  assert.is((await server.post(b, 'messages', { text: '{"more.txt": "more"}' })).landing, null)
  assert.ok((await server.ok('DELETE', `/tasks/${c}`)).keptRef)
  await server.reach(e, (task) => task.landing.position === 2 && task.landing.state === 'checking')
  await server.restart('SIGKILL')
  release(server)
  await landing(e, 'landed')
  assert.equal(
    [
      readdirSync(repo).filter((name) => /^\w\.txt$/.test(name)),
      trees().length,
      (await server.task(d)).landing.state,
    ],
    [['d.txt', 'e.txt'], 2, 'landed'],
  )
})

test('an update keeps the work, its own commits too, and gives conflicts to the agent', async () => {
  const { server, repo, finish, landing } = await serveLanding()
  const [own, clashing] = [await finish({ 'a.txt': 'a' }), await finish({ 'shared.txt': 'task\n' })]
  const { worktree } = await server.task(own)
  commitByHand(worktree, { 'committed.txt': 'c' })
  commitByHand(repo, { 'shared.txt': 'base\n' })
  const drift = (id) => server.ok('GET', `/tasks/${id}/drift`)
  assert.equal([(await drift(own)).behind, (await drift(clashing)).conflicts], [1, ['shared.txt']])
  await server.post(own, 'update')
  const { files } = await server.ok('GET', `/tasks/${own}/diff`)
  assert.equal(
    [
      files.map(({ path }) => path),
      read(worktree, 'shared.txt'),
      (await drift(own)).behind,
      git(worktree, 'status', '--porcelain'),
    ],
    [['a.txt', 'committed.txt'], 'base\n', 0, ''],
  )
  repairWith(server, { 'shared.txt': 'both\n' })
  await server.post(clashing, 'update')
  await server.reach(clashing, ({ agentChain, busy }) => agentChain.length === 2 && !busy)
  await server.post(clashing, 'land')
  await landing(clashing, 'landed')
  assert.is(read(repo, 'shared.txt'), 'both\n')
})

test('with no server, run --land takes a task all the way', async () => {
  const { server, repo } = await serveLanding()
  await server.run.stop()
  const run = (text) =>
    runBaton(
      ['run', text, '--agent', 'builder', '--land', '--repo', repo, '--data-dir', server.dataDir],
      { env: server.env },
    )
  const [good, bad] = [await run('{"a.txt": "a"}'), await run('{"b.txt": "BAD"}')]
  assert.equal(
    [good.code, bad.code, existsSync(join(repo, 'a.txt')), existsSync(join(repo, 'b.txt'))],
    [0, 3, true, false],
  )
  assert.match(good.stderr, 'Landed as')
  assert.match(bad.stderr, 'gone back to the agent 2 times')
})

test.run()
