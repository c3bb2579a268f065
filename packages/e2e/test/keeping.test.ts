import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { editingServer } from '@baton/testkit/editing'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite, startServer } from '@baton/testkit/server'
import * as assert from 'uvu/assert'

const test = serverSuite('setting worktrees up, and losing nothing')

const isSound = (repo) => {
  assert.is(git(repo, 'fsck', '--strict', '--no-dangling'), '')
  assert.is(git(repo, 'worktree', 'prune', '--dry-run', '--verbose'), '')
}

test('each delete says how to get the files back, also when the folder is already gone', async () => {
  const server = await editingServer()
  for (const text of ['first', 'second']) {
    const { id, worktree } = await server.edit({ 'b.txt': text })
    rmSync(worktree, { recursive: true })
    const { detail } = await server.ok('DELETE', `/tasks/${id}`)
    const command = detail.split('run: git ')[1].split(' ')
    git(server.repo, ...command)
    git(server.repo, 'gc', '-q', '--prune=now')
    assert.equal(
      [
        git(server.repo, 'show', `${command[1]}:b.txt`),
        git(server.repo, 'worktree', 'list').includes(worktree),
      ],
      [text, false],
    )
  }
  isSound(server.repo)
})

test("deleted tasks' files are listed after a restart, and restored by the command line", async () => {
  const server = await editingServer()
  const [deleted, cleaned] = [
    await server.edit({ 'b.txt': 'kept' }),
    await server.edit({ 'c.txt': 'c' }),
  ]
  await server.ok('DELETE', `/tasks/${deleted.id}`)
  await server.ok('POST', '/clean', {})
  await server.restart('SIGKILL')
  const baton = (...args) => runBaton([...args, '--data-dir', server.dataDir])
  const { items } = JSON.parse((await baton('kept', '--json')).stdout)
  assert.equal(
    items.map(({ taskId, title }) => [taskId, title]),
    [[deleted.id, 'A task']],
  )
  const [once, again] = [
    await baton('restore', deleted.id.slice(0, 6)),
    await baton('restore', deleted.id),
  ]
  assert.equal(
    [once.code, again.stdout, git(server.repo, 'show', `${items[0].branch}:b.txt`)],
    [0, once.stdout, 'kept'],
  )
  assert.match(once.stdout, items[0].branch)
  assert.is((await server.send('POST', `/kept/${cleaned.id}/restore`, {})).status, 404)
})

test('no link is followed out of a worktree, not even one in the place of the worktree itself', async () => {
  const server = await editingServer()
  const outside = writeFiles(tempFolder(), { 'precious.txt': 'p' })
  const tasks = [await server.edit({}), await server.edit({}), await server.edit({ 'b.txt': 'b' })]
  symlinkSync(outside, join(tasks[0].worktree, 'link'))
  for (const { worktree } of tasks.slice(1)) {
    rmSync(worktree, { recursive: true })
    symlinkSync(outside, worktree)
  }
  assert.is(read((await server.followUp(tasks[2].id, {})).worktree, 'b.txt'), 'b')
  for (const { id } of tasks) await server.ok('DELETE', `/tasks/${id}`)
  assert.equal(
    [readdirSync(outside), readdirSync(join(server.dataDir, 'worktrees'))],
    [['precious.txt'], []],
  )
  isSound(server.repo)
})

test('clean frees only finished tasks, which can still be read, merged and continued', async () => {
  const server = await editingServer(undefined, { chatty: () => {} })
  const waiting = await server.reach(await server.start('chatty'), 'no_report')
  const { id, worktree } = await server.edit({ 'b.txt': 'b', 'a.txt': null })
  writeFiles(worktree, { 'by-hand.txt': 'mine' })
  const clean = (...flags) => runBaton(['clean', '--data-dir', server.dataDir, ...flags])
  assert.equal(
    [(await clean('--dry-run')).stdout.includes(worktree), existsSync(worktree)],
    [true, true],
  )
  assert.match((await clean()).stdout, `refs/baton/${id}/kept`)
  assert.equal(
    [existsSync(worktree), existsSync(waiting.worktree), (await server.task(id)).worktree],
    [false, true, null],
  )
  isSound(server.repo)
  assert.is((await server.diff(id)).length, 3)
  await server.post(id, 'merge')
  assert.is(read(server.repo, 'by-hand.txt'), 'mine')
  await server.followUp(id, { 'c.txt': 'c' })
  assert.equal(readdirSync(worktree).sort(), [
    '.git',
    '.gitignore',
    'b.txt',
    'by-hand.txt',
    'c.txt',
  ])
})

test('a new worktree gets the ignored files that are named, and its setup runs once where it can be seen', async () => {
  const server = await editingServer()
  const config = {
    copy: ['**/*.env', 'notes.txt', 'missing'],
    setup: 'cat sub/x.env; echo ran >> runs.env; test -e "$SIGNALS/ok"',
  }
  writeFiles(server.repo, {
    '.baton/config.json': JSON.stringify(config),
    'sub/x.env': 'KEY=1\n',
    'notes.txt': 'not ignored',
  })
  const id = await server.start('editor', { prompt: '{}' })
  assert.match(
    (await server.reach(id, 'failed')).status.message,
    /setup command .* exited with code 1/,
  )
  server.signal('ok')
  await server.followUp(id, {})
  const { worktree } = await server.followUp(id, {})
  assert.equal([read(worktree, 'runs.env'), await server.diff(id)], ['ran\nran\n', []])
  await server.followUp(id, { '.gitignore': 'runs.env' })
  assert.equal(
    (await server.diff(id)).map(({ path }) => path),
    ['.gitignore'],
  )
  const said = (await server.activity(id)).map(({ content }) => content).join('\n')
  for (const text of [
    'Copied sub/x.env',
    'KEY=1',
    'Did not copy notes.txt',
    'Did not copy missing',
  ])
    assert.match(said, text)
  writeFiles(server.repo, { '.baton/config.json': '{"copy": ["../secret"]}' })
  assert.match(
    (await server.reach(await server.start('editor'), 'failed')).status.message,
    'copy[0] must be a path inside',
  )
})

test("an untrusted repository's setup does not run", async () => {
  const server = await editingServer()
  const { id } = await server.create(
    'Elsewhere',
    makeRepo({ '.baton/config.json': '{"setup": "touch ran"}' }),
  )
  await server.post(id, 'start', { agentName: 'editor', prompt: '{}' })
  await server.reach(id, 'completed')
  assert.equal(await server.diff(id), [])
})

test('a store that cannot grow gives an error, takes requests again when it can, and opens whole', async () => {
  const server = await startServer()
  const allow = (bytes) =>
    execFileSync('prlimit', [`--pid=${server.run.child.pid}`, `--fsize=${bytes}:`])
  const add = () => server.send('POST', '/tasks', { description: 'x'.repeat(50_000) })
  allow(1_000_000)
  const replies = []
  do replies.push(await add())
  while (replies.at(-1).status === 201)
  assert.equal([replies.length > 1, replies.at(-1).status], [true, 507])
  assert.match(replies.pop().body.detail, 'Free some space')
  allow('unlimited')
  replies.push(await add())
  await server.restart('SIGKILL')
  assert.equal(
    (await server.all('/tasks')).map(({ id }) => id).reverse(),
    replies.map(({ body }) => body.id),
  )
})

test.run()
