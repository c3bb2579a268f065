// From a line to the handoff that wrote it, with real git.
import * as assert from 'uvu/assert'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'
import { jobFor, serveRecord } from './support/record.js'

const test = serverSuite('why')

const commit = (repo, files, message = 'By hand') => {
  git(writeFiles(repo, files), 'add', '-A')
  git(repo, 'commit', '-qm', message)
}

/** Each line that the test did not begin with, and who wrote it. */
const authors = async (get, query) => {
  const { lines, origins } = await get('/blame', query)
  return Object.fromEntries(
    lines
      .filter(({ text }) => /^[A-Z]/.test(text))
      .map(({ text, origin }) => [text, origins[origin].handoffIndex ?? origins[origin].origin]),
  )
}

const helped = { 'code.txt': 'one\nLEAD\ntwo\nthree\nINNER\nfour\nfive\n' }
const job = { 'code.txt': 'one\nLEAD\ntwo\nthree\nfour\nfive\n', THEN: [helped] }

test('it names the innermost handoff through a squash, a rebase, a rename and later edits, and never a hand', async () => {
  const { server, repo, finish, get } = await serveRecord()
  const { id, worktree } = await finish(job)
  writeFiles(worktree, { 'code.txt': `${helped['code.txt']}HAND\n` })
  const typed = await get('/why', { repo: worktree, path: 'code.txt', line: 8 })
  assert.equal(
    [typed.taskId, typed.handoffIndex, typed.agentName, typed.input],
    [id, null, null, null],
  )
  commit(repo, { 'code.txt': `BASE\n${read(repo, 'code.txt')}` })
  await server.post(id, 'update')
  const expected = { BASE: 'outside', LEAD: 0, INNER: 1, HAND: 'hand' }
  assert.equal(await authors(get, { taskId: id, path: 'code.txt' }), expected)
  assert.equal(await authors(get, { taskId: id, path: 'code.txt', handoffIndex: 1, side: 'old' }), {
    LEAD: 0,
  })

  await server.post(id, 'merge', { message: 'Work\n\nSigned-off-by: A' })
  assert.is(
    git(repo, 'log', '-1', '--format=%(trailers:only,separator=;)'),
    `Signed-off-by: A;Baton-Task: ${id}`,
  )
  const found = await get('/why', { path: 'code.txt', line: 6 })
  assert.equal(
    [
      found.commit,
      found.taskId,
      found.agentName,
      found.input,
      found.callers.map((it) => it.agentName),
      found.userWords,
    ],
    [
      git(repo, 'rev-parse', 'HEAD'),
      id,
      'helper',
      `Help ${JSON.stringify(helped)}`,
      ['writer'],
      jobFor(job),
    ],
  )

  git(repo, 'switch', '-qc', 'other', 'main~')
  commit(repo, { 'code.txt': `TOP\n${read(repo, 'code.txt')}` })
  git(repo, 'switch', '-q', 'main')
  git(repo, 'rebase', '-q', 'other')
  git(repo, 'mv', 'code.txt', 'é "new".txt')
  commit(repo, { 'é "new".txt': read(repo, 'é "new".txt').replace('three', 'LATER') })
  const later = { ...expected, TOP: 'outside', LATER: 'outside' }
  assert.equal(await authors(get, { path: 'é "new".txt' }), later)
  const asked = await runBaton([
    'why',
    'é "new".txt:7',
    '--repo',
    repo,
    '--data-dir',
    server.dataDir,
  ])
  const byFullPath = await runBaton(['why', `${repo}/é "new".txt:7`, '--data-dir', server.dataDir])
  assert.is(byFullPath.stdout, asked.stdout)
  assert.match(
    asked.stdout,
    /^INNER\n\nhelper wrote it, in handoff 1[^]*You said:[^]*helper was told/,
  )
  for (const [query, status] of [
    ['path=no.txt&line=1', 404],
    ['path=code.txt&line=99&rev=other', 404],
    ['path=code.txt&line=1&rev=--all', 404],
    ['path=../x&line=1', 422],
    ['path=x&line=0', 400],
  ])
    assert.is((await server.send('GET', `/why?${query}`)).status, status, query)

  const { written } = await server.ok('POST', '/notes', {})
  const [attested, metadata] = git(repo, 'notes', '--ref=ai', 'show', written[0]).split('\n---\n')
  assert.match(attested, /^code.txt\n {2}s_\w{14}::t_\w{14} 4\n {2}s_\w{14}::t_\w{14} 7$/)
  assert.equal(
    [JSON.parse(metadata).base_commit_sha, /Please|Help/.test(metadata)],
    [written[0], false],
  )
  assert.equal((await server.ok('POST', '/notes', {})).written, [])

  const exported = await server.ok('GET', `/tasks/${id}/export`)
  await server.ok('DELETE', `/tasks/${id}`)
  const gone = await get('/why', { path: 'é "new".txt', line: 7 })
  assert.equal(
    [gone.origin, gone.taskId, /another data folder/.test(gone.detail)],
    ['missing', id, true],
  )
  const imported = await server.ok('POST', '/tasks/import', exported)
  assert.is(
    (await get('/why', { path: 'code.txt', line: 6, rev: found.commit })).taskId,
    imported.id,
  )
})

test("it holds through a forge's squash, with or without the trailer, and for commits that were merged by hand", async () => {
  const { server, repo, finish, get } = await serveRecord()
  const remote = tempFolder('remote')
  git(remote, 'init', '-q', '--bare')
  git(repo, 'remote', 'add', 'origin', remote)
  const pushed = await finish(job)
  await server.post(pushed.id, 'push', {})
  commit(repo, { 'other.txt': 'x' })
  for (const message of [
    'Title (#1)',
    `Title (#1)\n\n* ${git(repo, 'log', '-1', '--format=%B', pushed.branch)}\n\nMore`,
  ]) {
    git(repo, 'merge', '-q', '--squash', pushed.branch)
    git(repo, 'commit', '-qm', message)
    assert.equal(await authors(get, { path: 'code.txt' }), { LEAD: 0, INNER: 1 })
    git(repo, 'reset', '-q', '--hard', 'HEAD~')
  }

  const own = await finish({
    'own.txt': 'OWN\n',
    RUN: 'git add . && git -c user.name=A -c user.email=a@example.com commit -qm Own',
  })
  git(repo, 'merge', '-q', '--no-ff', '-m', 'Merge', own.branch)
  await finish({ 'same.txt': 'SAME\n' })
  commit(repo, { 'same.txt': 'SAME\n' })
  assert.equal(
    [await authors(get, { path: 'own.txt' }), await authors(get, { path: 'same.txt' })],
    [{ OWN: 0 }, { SAME: 'outside' }],
  )
})

test("what an agent merges from the base stays the base's, and a rewind gives lines back to their author", async () => {
  const { server, repo, finish, goOn, get } = await serveRecord()
  const task = await finish({ 'a.txt': 'FIRST\n' })
  commit(repo, { 'code.txt': 'BASE\n' })
  await goOn(task, { RUN: 'git merge -q main' })
  assert.equal(await authors(get, { taskId: task.id, path: 'code.txt' }), { BASE: 'outside' })
  await goOn(task, { 'a.txt': 'SECOND\n' })
  await server.post(task.id, 'rewind', { handoffIndex: 2 })
  await goOn(task, { 'a.txt': 'FIRST\nTHIRD\n' })
  assert.equal(await authors(get, { taskId: task.id, path: 'a.txt' }), { FIRST: 0, THIRD: 3 })
  const third = await get('/why', { repo: task.worktree, path: 'a.txt', line: 2 })
  assert.is(third.userWords, jobFor({ 'a.txt': 'FIRST\nTHIRD\n' }))
})

test("a task's agents can ask why and search, within their repository", async () => {
  const asker = async ({ tool, signal, done }) => {
    const replies = [
      await tool('why', { path: 'code.txt', line: 5 }),
      await tool('search', { query: 'inner' }),
    ]
    signal('asked', JSON.stringify(replies))
    await done()
  }
  const { server, finish } = await serveRecord({ agents: { asker } })
  const { id } = await finish(job)
  await server.post(id, 'merge', {})
  const elsewhere = await server.create('Inner secret', makeRepo())
  await finish({}, 'asker')
  const [why, hits] = JSON.parse(read(server.signals, 'asked')).map((it) => JSON.stringify(it))
  assert.match(why, 'helper wrote it')
  assert.equal([hits.includes(id), hits.includes(elsewhere.id)], [true, false])
})

test.run()
