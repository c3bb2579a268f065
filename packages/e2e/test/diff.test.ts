import { chmodSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { writeFiles } from '@baton/testkit/scratch'
import { editingServer, TEN_LINES } from '@baton/testkit/editing'
import { serverSuite, signalled } from '@baton/testkit/server'

const test = serverSuite('diffs')

test('new, deleted, renamed, binary and oddly named files each get their own patch', async () => {
  const server = await editingServer({
    'old name.txt': TEN_LINES,
    gone: 'bye\n',
    'a-link': 'file\n',
    'run.sh': 'x\n',
  })
  const odd = [':colon', '-dash', 'new\nline', 'quo"te\tand é', 'diff --git a/x b/x']
  const { id, worktree } = await server.edit({
    ...{
      'old name.txt': null,
      'sub/new name.txt': `${TEN_LINES}more\n`,
      gone: null,
      'pic.bin': '\0\u0001',
    },
    ...Object.fromEntries(odd.map((name, at) => [name, `diff --git a/y b/y\nmine ${at}\n`])),
  })
  rmSync(join(worktree, 'a-link'))
  symlinkSync('gone', join(worktree, 'a-link'))
  chmodSync(join(worktree, 'run.sh'), 0o755)
  const files = Object.fromEntries((await server.diff(id)).map((file) => [file.path, file]))
  const facts = (path) =>
    ['status', 'oldPath', 'additions', 'deletions', 'binary'].map((key) => files[path][key])
  assert.equal(['sub/new name.txt', 'gone', 'pic.bin', 'a-link', 'run.sh'].map(facts), [
    ['renamed', 'old name.txt', 1, 0, false],
    ['deleted', null, 0, 1, false],
    ['added', null, 0, 0, true],
    ['modified', null, 1, 1, false],
    ['modified', null, 0, 0, false],
  ])
  for (const [at, name] of odd.entries())
    assert.ok(files[name].patch.endsWith(`+mine ${at}\n`), name)
  assert.is((await server.diff(id, '?handoffIndex=0')).length, Object.keys(files).length - 2)
  assert.is((await server.send('GET', `/tasks/${id}/diff?handoffIndex=1`)).status, 404)
})

test('a huge change is folded until it is asked for, and a small change to a huge file is not', async () => {
  const huge = 'a line of text\n'.repeat(50_000)
  const server = await editingServer({ 'big.txt': huge })
  const { id, worktree } = await server.edit({})
  writeFiles(worktree, { 'a-huge.txt': huge.toUpperCase(), 'big.txt': `${huge}end\n` })
  assert.equal(
    (await server.diff(id)).map((it) => [it.folded, it.additions, it.patch !== '']),
    [
      [true, 50_000, false],
      [false, 1, true],
    ],
  )
  assert.equal(
    (await server.diff(id, '?path=a-huge.txt')).map((it) => it.patch.length > huge.length),
    [true],
  )
})

test('the diff shows an edit while its agent is still working', async () => {
  const slow = async ({ fs, signal, waitFor }) => {
    fs.writeFileSync('draft.txt', 'so far\n')
    signal('wrote')
    await waitFor('never')
  }
  const server = await editingServer(undefined, { slow })
  const id = await server.start('slow')
  await signalled(server, 'wrote')
  for (const query of ['', '?handoffIndex=0'])
    assert.match((await server.diff(id, query))[0].patch, '+so far')
  assert.is((await server.send('POST', `/tasks/${id}/merge`)).status, 409)
})

test('since gives what has changed after an earlier look, and diffSize follows turns, rewinds and forks', async () => {
  const server = await editingServer()
  const { id, worktree, diffSize } = await server.edit({ 'b.txt': 'one\n' })
  const look = async () => (await server.ok('GET', `/tasks/${id}/diff`)).tree
  const since = async (tree) => (await server.diff(id, `?since=${tree}`)).map((it) => it.path)
  const atRest = await look()
  // No snapshot ever has these files.
  writeFiles(worktree, { 'c.txt': 'draft\n', 'd.txt': 'kept\n' })
  const between = await look()
  writeFiles(worktree, { 'c.txt': 'final\n' })
  const later = await server.followUp(id, { 'e.txt': 'two\n' })
  assert.equal(
    [await since(atRest), await since(between)],
    [
      ['c.txt', 'd.txt', 'e.txt'],
      ['c.txt', 'e.txt'],
    ],
  )
  assert.is((await server.ok('GET', `/tasks/${id}/diff?since=${between}`)).tree, await look())
  for (const [query, status] of [
    ['1'.repeat(40), 404],
    ['HEAD', 400],
    [`${atRest}&unmerged=true`, 400],
  ])
    assert.is((await server.send('GET', `/tasks/${id}/diff?since=${query}`)).status, status)

  const rewound = await server.post(id, 'rewind', { handoffIndex: 1 })
  const fork = await server.post(id, 'fork', { handoffIndex: 1 })
  assert.equal(diffSize, { count: 1, additions: 1, deletions: 0 })
  assert.equal(
    [later, rewound, fork].map((it) => it.diffSize.count),
    [4, 3, 3],
  )
})

test.run()
