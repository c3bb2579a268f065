import { existsSync, rmSync } from 'node:fs'
import * as assert from 'uvu/assert'
import { git, makeRepo, read, writeFiles } from '@baton/testkit/scratch'
import { serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('worktrees and snapshots')

const writer = ({ fs, done }) => {
  fs.appendFileSync('né w.txt', 'line\n')
  return done()
}

const changes = (repo, { snapshots }) =>
  git(
    repo,
    '-c',
    'core.quotePath=false',
    'diff',
    '--name-status',
    snapshots.before,
    snapshots.after,
  )
    .split('\n')
    .map((it) => it.trim())

test("snapshots hold each handoff's changes, and leave the agent's index and the checkout alone", async () => {
  const lead = ({ fs, childProcess, turn, handOff, done }) => {
    if (turn > 1) return done()
    fs.writeFileSync('staged.txt', 'x')
    fs.writeFileSync('build.log', 'x')
    fs.rmSync('old.txt')
    childProcess.execFileSync('git', ['add', 'staged.txt'])
    childProcess.execFileSync('git', ['init', '-q', 'nested'])
    return handOff('writer')
  }
  const repo = makeRepo({ 'old.txt': 'old', '.gitignore': '*.log' }, 'my répo')
  const server = await startServer({ repo, agents: { lead, writer } })
  const task = await server.reach(await server.start('lead'), 'completed')
  assert.equal(changes(repo, task.agentChain[1]), ['A\tné w.txt'])
  assert.equal(changes(repo, task.agentChain[0]), ['A\tné w.txt', 'D\told.txt', 'A\tstaged.txt'])
  assert.is(git(task.worktree, 'diff', '--cached', '--name-only'), 'staged.txt')
  assert.is(git(task.worktree, 'branch', '--show-current'), task.branch)
  assert.match(task.branch, /^baton\/a-task-/)
  assert.is(git(repo, 'rev-parse', task.branch), git(repo, 'rev-parse', 'main'))
  assert.is(git(repo, 'status', '--porcelain'), '')
  assert.match(git(repo, 'for-each-ref', 'refs/baton/'), task.agentChain[0].snapshots.after)
})

test('a repository with no commits works, and stays without one', async () => {
  const repo = makeRepo(null, 'vidé encore')
  const server = await startServer({ repo, agents: { writer } })
  const task = await server.reach(await server.start('writer'), 'completed')
  assert.equal(changes(repo, task.agentChain[0]), ['A\tné w.txt'])
  assert.is(git(repo, 'branch', '--list', 'main'), '')
})

test('a server with no repository gives tasks a scratch one, several at once', async () => {
  const server = await startServer({ repo: null, agents: { writer } })
  const ids = await Promise.all([1, 2, 3, 4].map(() => server.start('writer')))
  for (const id of ids)
    assert.is(read((await server.reach(id, 'completed')).worktree, 'né w.txt'), 'line\n')
  assert.match(server.run.stderr, 'is not a git repository')
})

test('uncommitted changes are left out, and the task says which', async () => {
  const repo = writeFiles(makeRepo(), { 'README.md': 'edited', 'dráft.txt': 'new' })
  const server = await startServer({ repo, agents: { writer } })
  const task = await server.reach(await server.start('writer'), 'completed')
  assert.equal(task.base.leftOut, { count: 2, files: ['README.md', 'dráft.txt'] })
  assert.equal(
    [read(task.worktree, 'README.md'), read(repo, 'README.md')],
    ['# Sample\n', 'edited'],
  )
})

test('an agent can read an attachment, which stays out of the diff', async () => {
  const reader = ({ fs, childProcess, input, say }) => {
    say(fs.readFileSync(/^- (.*\.png)$/m.exec(input)[1]).toString('hex'))
    childProcess.execFileSync('git', ['add', '--all'])
  }
  const server = await startServer({ agents: { reader } })
  const { id } = await server.create()
  const [path, bytes] = [`/tasks/${id}/attachments`, Buffer.from([0x89, 0, 0xff, 13, 10])]
  const name = encodeURIComponent('écran 1.png')
  await server.ok('POST', `${path}?filename=${name}`, bytes)
  assert.is((await server.send('POST', `${path}?filename=${name}`, 'other')).status, 409)
  await server.post(id, 'start', { agentName: 'reader' })
  const task = await server.reach(id, 'no_report')
  assert.is(task.agentChain[0].output, bytes.toString('hex'))
  assert.equal(changes(server.repo, task.agentChain[0]), [''])
  assert.ok(bytes.equals(await server.ok('GET', `${path}/${name}`)))
  assert.equal((await server.ok('DELETE', `${path}/${name}`)).attachments, [])
  assert.is((await server.send('GET', `${path}/${name}`)).status, 404)
})

test('a worktree that vanished comes back from its snapshot, and a deleted task keeps its files', async () => {
  const server = await startServer({ agents: { writer } })
  const { id, worktree } = await server.reach(await server.start('writer'), 'completed')
  rmSync(worktree, { recursive: true })
  await server.post(id, 'messages', { text: 'Again' })
  await server.reach(id, 'completed')
  writeFiles(worktree, { 'by-hand.txt': 'mine' })
  const { keptRef } = await server.ok('DELETE', `/tasks/${id}`)
  assert.is(
    git(server.repo, 'show', `${keptRef}:né w.txt`, `${keptRef}:by-hand.txt`),
    'line\nline\nmine',
  )
  assert.equal(
    [existsSync(worktree), (await server.send('GET', `/tasks/${id}`)).status],
    [false, 404],
  )
})

test('work survives an agent that removes or replaces .git, and a nested repository is never deleted', async () => {
  const vandal = ({ fs, childProcess, input }) => {
    const step = input.split('\n').at(-1)
    fs.writeFileSync(`${step}.txt`, step)
    if (step !== 'nested') fs.rmSync('.git')
    if (step !== 'removed')
      childProcess.execFileSync('git', ['init', '-q', step === 'nested' ? 'app' : '.'])
  }
  const server = await startServer({ agents: { vandal } })
  const id = await server.start('vandal', { prompt: 'removed' })
  for (const text of ['replaced', 'nested']) {
    await server.reach(id, 'no_report')
    await server.post(id, 'messages', { text })
  }
  const { agentChain, worktree } = await server.reach(id, 'no_report')
  assert.equal(
    agentChain.map((it) => changes(server.repo, it)),
    [['A\tremoved.txt'], ['A\treplaced.txt'], ['A\tnested.txt']],
  )
  writeFiles(worktree, { 'app/only-copy.txt': 'precious' })
  assert.match((await server.ok('DELETE', `/tasks/${id}`)).detail, `Its files stay in ${worktree}`)
  assert.is(read(worktree, 'app/only-copy.txt'), 'precious')
})

test('a task whose repository is gone fails with the cause, and can be deleted with its files left', async () => {
  const server = await startServer({ agents: { writer } })
  const { id, worktree } = await server.reach(await server.start('writer'), 'completed')
  rmSync(server.repo, { recursive: true })
  await server.post(id, 'messages', { text: 'Again' })
  assert.match((await server.reach(id, 'failed')).status.message, `${server.repo} does not exist`)
  assert.is((await server.ok('DELETE', `/tasks/${id}`)).keptRef, null)
  assert.is(read(worktree, 'né w.txt'), 'line\n')
})

test('in a sparse checkout, a new file outside it is in the snapshot too', async () => {
  const stray = ({ fs }) => {
    fs.mkdirSync('c')
    fs.writeFileSync('c/new.txt', 'x')
  }
  const server = await startServer({
    agents: { stray },
    repo: makeRepo({ 'a/1': '1', 'b/2': '2' }),
  })
  git(server.repo, 'sparse-checkout', 'set', 'a')
  const task = await server.reach(await server.start('stray'), 'no_report')
  assert.equal(changes(server.repo, task.agentChain[0]), ['A\tc/new.txt'])
})

test('a cancel stops a checkout that hangs, and frees its place', async () => {
  const server = await startServer({ agents: { writer }, args: ['--max-agents', '1'] })
  const slow = makeRepo({ '.gitattributes': '*.bin filter=slow', 'a.bin': 'a' })
  git(slow, 'config', 'filter.slow.smudge', 'touch "$SIGNALS/smudging"; sleep 1000')
  const { id } = await server.create('Slow', slow)
  await server.post(id, 'start', { agentName: 'writer' })
  await signalled(server, 'smudging')
  await server.post(id, 'cancel')
  assert.is((await server.reach(await server.start('writer'), 'completed')).agentChain.length, 1)
})

test.run()
