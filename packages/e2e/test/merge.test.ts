import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { editingServer, filesOfTip, TEN_LINES } from '@baton/testkit/editing'
import { git, read, writeFiles } from '@baton/testkit/scratch'
import { serverSuite, signalled } from '@baton/testkit/server'
import * as assert from 'uvu/assert'

const test = serverSuite('merging')

const changed = (...pairs) =>
  pairs.reduce((text, [line, to]) => text.replace(`line ${line}`, to), TEN_LINES)

const commit = (repo, files) => {
  git(writeFiles(repo, files), 'add', '-A')
  git(repo, 'commit', '-qm', 'By hand')
}

/** Asserts a 409 that leaves the branches, the checkout and the task as they were. */
const refused = async (server, id, body = {}) => {
  const look = async () => [
    git(server.repo, 'for-each-ref', 'refs/heads'),
    git(server.repo, 'status', '--porcelain'),
    git(server.repo, 'diff'),
    // The attempt is on record, so these two move.
    { ...(await server.task(id)), seq: 0, updatedAt: '' },
    await server.history(id),
  ]
  const before = await look()
  const reply = await server.send('POST', `/tasks/${id}/merge`, body)
  assert.equal([reply.status, await look()], [409, before])
  return reply.body
}

test('committed, uncommitted and untracked work becomes one commit on a base that has moved', async () => {
  const server = await editingServer()
  const { repo } = server
  git(repo, 'config', 'user.name', 'Configured')
  git(repo, 'config', 'user.email', 'configured@localhost')
  const { id, worktree } = await server.edit({ 'a.txt': changed([0, 'task']), 'new.txt': 'new' })
  git(worktree, 'commit', '-qam', 'The agent commits')
  writeFiles(worktree, { 'by-hand.txt': 'x' })
  commit(repo, { 'a.txt': changed([9, 'base']), 'other.txt': 'o' })
  writeFiles(repo, { 'other.txt': 'my own edit' })
  const tip = git(repo, 'rev-parse', 'main')
  const { merged } = await server.post(id, 'merge', { message: '--amend $(x)\r\n\r\nWhy' })
  assert.is(
    git(repo, 'log', '-1', '--format=%H %P %an %B'),
    `${merged.commit} ${tip} Configured --amend $(x)\n\nWhy\n\nBaton-Task: ${id}`,
  )
  assert.equal(filesOfTip(repo), ['a.txt', 'by-hand.txt', 'new.txt'])
  assert.equal(
    [read(repo, 'a.txt'), git(repo, 'status', '--porcelain')],
    [changed([0, 'task'], [9, 'base']), 'M other.txt'],
  )
  assert.is((await refused(server, id)).reason, 'nothing_new')
})

test('a branch that a crash left at an older base does not make the merge undo what came since', async () => {
  const server = await editingServer()
  const { repo } = server
  const { id } = await server.create()
  git(repo, 'branch', `baton/a-task-${id.slice(0, 8)}`)
  commit(repo, { 'since.txt': 'since' })
  await server.post(id, 'start', { agentName: 'editor', prompt: '{"new.txt": "new"}' })
  await server.reach(id, 'completed')
  await server.post(id, 'merge')
  assert.is(git(repo, 'show', '--name-status', '--format=', 'main'), 'A\tnew.txt')
})

test('a second merge brings only what is new, even where the user has since changed the first', async () => {
  const server = await editingServer()
  const { id } = await server.edit({ 'a.txt': changed([0, 'one']), 'b.txt': 'b' })
  await server.post(id, 'merge')
  commit(server.repo, { 'b.txt': 'mended by hand' })
  await server.followUp(id, { 'a.txt': changed([0, 'two']) })
  await server.post(id, 'merge')
  assert.equal([filesOfTip(server.repo), read(server.repo, 'b.txt')], [['a.txt'], 'mended by hand'])
})

test('a first merge that was amended still counts, and one that was reset away or went elsewhere does not', async () => {
  const server = await editingServer()
  const { repo } = server
  git(repo, 'branch', 'release')
  const { id } = await server.edit({ 'x.txt': 'x' })
  await server.post(id, 'merge')
  git(repo, 'reset', '-q', '--hard', 'HEAD~1')
  await server.post(id, 'merge', { message: 'Again' })
  git(repo, 'commit', '-q', '--amend', '-m', 'Better')
  await server.post(id, 'merge', { into: 'release' })
  await server.followUp(id, { 'x.txt': null, 'y.txt': 'y' })
  await server.post(id, 'merge')
  assert.equal([filesOfTip(repo), filesOfTip(repo, 'release')], [['x.txt', 'y.txt'], ['x.txt']])
})

test('commits made on the branch after a clean-up are merged, and are in the worktree when it is back', async () => {
  const server = await editingServer()
  const { repo } = server
  const { id, branch } = await server.edit({ 'x.txt': 'x' })
  await server.ok('POST', '/clean', {})
  git(repo, 'switch', '-q', branch)
  commit(repo, { 'fix.txt': 'f' })
  git(repo, 'switch', '-q', 'main')
  const { worktree } = await server.followUp(id, {})
  await server.ok('POST', '/clean', {})
  await server.post(id, 'merge')
  assert.equal([filesOfTip(repo), existsSync(worktree)], [['fix.txt', 'x.txt'], false])
})

test('a conflict is not taken for resolved when its agent fails, or moves the markers', async () => {
  const mover = ({ fs, done }) => (fs.renameSync('a.txt', 'moved.txt'), done())
  const server = await editingServer(
    { 'a.txt': 'a', pic: '\0' },
    { mover, broken: () => process.exit(1) },
  )
  const tasks = [await server.edit({ pic: '\0task' }), await server.edit({ 'a.txt': 'task' })]
  commit(server.repo, { pic: '\0base', 'a.txt': 'base' })
  await server.post(tasks[0].id, 'resolve', { agentName: 'broken' })
  await server.reach(tasks[0].id, 'failed')
  assert.is((await refused(server, tasks[0].id)).reason, 'unfinished')
  await server.post(tasks[1].id, 'resolve', { agentName: 'mover' })
  await server.reach(tasks[1].id, 'completed')
  assert.equal((await refused(server, tasks[1].id)).files, ['moved.txt'])
  assert.ok((await server.post(tasks[0].id, 'merge', { anyway: true })).merged)
})

test('a conflict changes nothing, and merges once an agent has removed its markers', async () => {
  const server = await editingServer(undefined, { idler: ({ done }) => done() })
  const { id } = await server.edit({ 'a.txt': changed([5, 'task']) })
  commit(server.repo, { 'a.txt': changed([5, 'base']), 'other.txt': 'o' })
  const { reason, files, detail } = await refused(server, id)
  assert.equal([reason, files, detail.includes('a.txt')], ['conflict', ['a.txt'], true])
  await server.post(id, 'resolve', { agentName: 'idler' })
  await server.reach(id, 'completed')
  assert.is((await refused(server, id)).reason, 'markers')
  await server.post(id, 'start', { agentName: 'resolver', prompt: '- a.txt' })
  await server.reach(id, 'completed')
  assert.equal(
    (await server.diff(id)).map(({ path }) => path),
    ['a.txt'],
  )
  await server.post(id, 'merge')
  assert.is(read(server.repo, 'a.txt'), changed([5, 'task\nbase']))
})

test("it overwrites none of the user's edited, untracked or ignored files", async () => {
  const server = await editingServer()
  const { repo } = server
  const { id } = await server.edit({
    '.gitignore': '',
    'a.txt': 'x',
    'b.txt': 'x',
    'c.env': 'x',
    'd/e': 'x',
    f: 'x',
  })
  const mine = { 'a.txt': 'mine', 'b.txt': 'mine', 'c.env': 'mine', d: 'mine', 'f/g.env': 'mine' }
  writeFiles(repo, mine)
  assert.equal((await refused(server, id)).files, Object.keys(mine))
  for (const path of Object.keys(mine)) assert.is(read(repo, path), 'mine')
})

test('a checkout that was switched to another branch is left alone, and the base still gets the merge', async () => {
  const server = await editingServer()
  const { repo } = server
  const { id } = await server.edit({ 'b.txt': 'b' })
  git(repo, 'switch', '-qc', 'elsewhere')
  await server.post(id, 'merge')
  assert.equal(
    [
      filesOfTip(repo),
      existsSync(join(repo, 'b.txt')),
      git(repo, 'rev-list', '--count', 'elsewhere'),
    ],
    [['b.txt'], false, '1'],
  )
})

test('a renamed base is noticed even when another branch takes its name, and so is a switched worktree', async () => {
  const server = await editingServer()
  const { repo } = server
  const { id, worktree } = await server.edit({ 'b.txt': 'b' })
  git(repo, 'branch', '-m', 'main', 'trunk')
  assert.is((await refused(server, id)).branch, 'trunk')
  git(repo, 'branch', 'main')
  assert.is((await refused(server, id)).reason, 'base_branch')
  assert.match((await refused(server, id, { into: 'trunk~0' })).detail, 'no branch named')
  git(worktree, 'switch', '-qc', 'experiment')
  assert.is((await refused(server, id, { into: 'trunk' })).reason, 'task_branch')
  await server.post(id, 'merge', { into: 'trunk', from: 'experiment' })
  assert.equal(
    [filesOfTip(repo, 'trunk'), git(repo, 'rev-list', '--count', 'main')],
    [['b.txt'], '1'],
  )
})

test('a branch that is being rebased is not moved', async () => {
  const server = await editingServer()
  const { id } = await server.edit({ 'b.txt': 'b' })
  commit(server.repo, { 'c.txt': 'c' })
  assert.throws(() => git(server.repo, 'rebase', '--exec', 'false', 'HEAD~1'))
  assert.match((await refused(server, id)).detail, 'under way')
})

test('a kill in the middle of a merge leaves it on record, and the next start finishes it once', async () => {
  const server = await editingServer({ '.gitattributes': '*.bin filter=slow\n' })
  const { repo, signals } = server
  const { id } = await server.edit({ 'b.bin': 'b' })
  git(
    repo,
    'config',
    'filter.slow.smudge',
    'touch "$SIGNALS/writing"; until [ -e "$SIGNALS/go" ]; do sleep 0.05; done; cat',
  )
  const unanswered = server.post(id, 'merge').catch(() => 'lost')
  await signalled(server, 'writing')
  await server.run.stop('SIGKILL')
  writeFiles(signals, { go: '' })
  assert.equal([await unanswered, git(repo, 'rev-list', '--count', 'main')], ['lost', '1'])
  await server.boot()
  const { merged } = await server.reach(id, (task) => task.merged)
  assert.equal(
    [
      git(repo, 'rev-parse', 'main'),
      git(repo, 'rev-list', '--count', 'main'),
      git(repo, 'status', '--porcelain'),
    ],
    [merged.commit, '2', ''],
  )
})

test('two tasks merge at once into a repository that had no commit', async () => {
  const server = await editingServer(null)
  const tasks = [await server.edit({ 'a.txt': 'a' }), await server.edit({ 'b.txt': 'b' })]
  await Promise.all(tasks.map(({ id }) => server.post(id, 'merge')))
  assert.equal(
    [
      git(server.repo, 'rev-list', '--count', 'main'),
      read(server.repo, 'a.txt'),
      read(server.repo, 'b.txt'),
    ],
    ['2', 'a', 'b'],
  )
})

test('a task begins from the branch that was chosen, and merges into it', async () => {
  const server = await editingServer()
  const { repo } = server
  git(repo, 'switch', '-qc', 'release')
  commit(repo, { 'only-there.txt': 'r' })
  git(repo, 'switch', '-q', 'main')
  assert.is(
    (await server.send('POST', '/tasks', { description: 'x', baseBranch: '--all' })).status,
    422,
  )
  const { id } = await server.ok('POST', '/tasks', {
    description: 'Hotfix',
    baseBranch: 'release',
    agentName: 'editor',
  })
  await server.post(id, 'start', { prompt: '{"only-there.txt": null}' })
  await server.reach(id, 'completed')
  await server.post(id, 'merge')
  assert.is(
    git(repo, 'show', '--name-status', '--format=%s', 'release'),
    'Hotfix\n\nD\tonly-there.txt',
  )
})

test.run()
