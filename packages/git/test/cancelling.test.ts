import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { git, isAlive, makeRepo, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import { bareCopy, describeWorktree, prepare, signal, value, worktreeWith } from './fixtures.js'

/** Starts an operation. `outcome` is its error's kind, or `done`, and `cancel` aborts and gives that. */
const start = (operation) => {
  const stop = new AbortController()
  const outcome = operation(stop.signal)().then(({ left }) => left?.kind ?? 'done')
  return { outcome, cancel: () => (stop.abort(), outcome) }
}

/** Makes a filter on `*.slow` files wait until `release`. It ignores SIGTERM. */
const stallFilter = (repo, kind) => {
  const folder = tempFolder()
  const wait = `until [ -e ${folder}/go ] || [ ! -d ${folder} ]; do sleep 0.05; done`
  writeFiles(repo, { '.git/info/attributes': '*.slow filter=slow\n' })
  git(repo, 'config', `filter.slow.${kind}`, `trap '' TERM; echo $$ > ${folder}/pid; ${wait}; cat`)
  return {
    started: () => until(() => existsSync(join(folder, 'pid')) && Number(read(folder, 'pid'))),
    release: () => writeFiles(folder, { go: '' }),
  }
}

const leftovers = (repo) =>
  readdirSync(join(repo, '.git'), { recursive: true }).filter((name) =>
    /\.lock$|index\.baton/.test(name),
  )

/** A git server on loopback. While `stalls` is true, it holds new connections until `release`. */
const startRemote = async () => {
  const origin = bareCopy(makeRepo())
  const serve = (socket) => {
    const flags = ['--export-all', '--enable=receive-pack', `--base-path=${dirname(origin)}`]
    const daemon = spawn('git', ['daemon', '--inetd', ...flags], {
      stdio: ['pipe', 'pipe', 'ignore'],
    })
    socket.pipe(daemon.stdin.on('error', () => null))
    daemon.stdout.pipe(socket)
  }
  const server = createServer((socket) => {
    socket.on('error', () => null)
    remote.connections++
    if (remote.stalls) remote.held.push(socket)
    else serve(socket)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const remote = {
    url: `git://127.0.0.1:${server.address().port}/origin.git`,
    stalls: false,
    connections: 0,
    held: [],
    release: () => {
      remote.stalls = false
      remote.held.splice(0).forEach(serve)
    },
  }
  return remote
}

const stalledClone = async () => {
  const [remote, repos] = [await startRemote(), Git.repositoriesIn(tempFolder())]
  const clone = await value(repos.find(remote.url, signal))
  Object.assign(remote, { stalls: true, connections: 0 })
  return { remote, repos, clone, refresh: () => start((signal) => repos.refresh(clone, signal)) }
}

test('a snapshot that waits for a clean filter is cancelled, and the next one works', async () => {
  const worktree = await worktreeWith({ 'b.slow': 'b' })
  const filter = stallFilter(worktree.repo, 'clean')
  const snapshot = start((signal) => Git.takeSnapshot(worktree, 'turn', signal))
  const pid = await filter.started()
  assert.is(await snapshot.cancel(), 'cancelled')
  await until(() => !isAlive(pid))
  assert.equal(leftovers(worktree.repo), [])
  filter.release()
  const commit = await value(Git.takeSnapshot(worktree, 'turn', signal))
  assert.is(git(worktree.repo, 'show', `${commit}:b.slow`), 'b')
})

test('an abort is not taken for an answer, even where a failure would be', async () => {
  const worktree = await worktreeWith({ 'b.slow': 'b' })
  const { repo, base } = worktree
  const filter = stallFilter(repo, 'clean')
  const diff = start((signal) => Git.readDiff(worktree, {}, signal))
  await filter.started()
  const outcomes = await Promise.all([
    diff.cancel(),
    start((signal) => Git.findBranch(repo, 'main', signal)).cancel(),
    start((signal) => Git.filesDiffer(repo, base, base, signal)).cancel(),
    start((signal) => Git.summarizeChanges(worktree, base, 'main', signal)).cancel(),
  ])
  assert.equal(outcomes, Array(4).fill('cancelled'))
})

test('a checkout is cancelled while it waits for its turn or for a filter, and is finished later', async () => {
  const worktree = describeWorktree(makeRepo({ 'a.txt': 'a', 'b.slow': 'b' }))
  const filter = stallFilter(worktree.repo, 'smudge')
  const restore = () => start((signal) => Git.restoreWorktree(worktree, signal))
  const [running, queued] = [restore(), restore()]
  const pid = await filter.started()
  assert.is(await queued.cancel(), 'cancelled')
  assert.ok(isAlive(pid))
  assert.is(await running.cancel(), 'cancelled')
  assert.equal(leftovers(worktree.repo), [])
  filter.release()
  assert.is(await restore().outcome, 'done')
  assert.equal([read(worktree.path, 'b.slow'), git(worktree.path, 'status', '-s')], ['b', ''])
})

test('files stay in a folder whose repair is cancelled', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  rmSync(join(worktree.path, '.git'))
  const stop = new AbortController()
  let settled = false
  const restoring = Git.restoreWorktree(worktree, stop.signal)().finally(() => (settled = true))
  while (!settled && existsSync(join(worktree.path, 'b.txt'))) await new Promise(setImmediate)
  stop.abort()
  assert.is((await restoring).left.kind, 'cancelled')
  assert.equal(readdirSync(dirname(worktree.path)), ['work'])
  await value(Git.restoreWorktree(worktree, signal))
  assert.is(git(worktree.path, 'status', '--porcelain'), '?? b.txt')
})

test("a merge that stalls in the user's checkout is cancelled, and can be landed again", async () => {
  const [worktree, repos] = [
    await worktreeWith({ 'b.slow': 'b' }),
    Git.repositoriesIn(tempFolder()),
  ]
  const merge = await prepare(worktree)
  const filter = stallFilter(worktree.repo, 'smudge')
  const land = () => start((signal) => Git.landMerge(repos, worktree.repo, merge, signal))
  const landing = land()
  await filter.started()
  assert.is(await landing.cancel(), 'cancelled')
  assert.equal(
    [leftovers(worktree.repo), git(worktree.repo, 'rev-parse', 'main')],
    [[], merge.parent],
  )
  filter.release()
  assert.is(await land().outcome, 'done')
  assert.is(git(worktree.repo, 'rev-parse', 'main'), merge.commit)
})

test('a cancelled clone leaves nothing behind', async () => {
  const [remote, dataDir] = [await startRemote(), tempFolder()]
  const repos = Git.repositoriesIn(dataDir)
  remote.stalls = true
  const cloning = start((signal) => repos.find(remote.url, signal))
  await until(() => remote.held.length)
  assert.is(await cloning.cancel(), 'cancelled')
  assert.equal(readdirSync(join(dataDir, 'repos')), [])
  remote.release()
  assert.is(read(await value(repos.find(remote.url, signal)), 'README.md'), '# Sample\n')
})

test('a shared fetch goes on for the caller who still waits', async () => {
  const { remote, refresh } = await stalledClone()
  const [leaving, staying] = [refresh(), refresh()]
  await until(() => remote.held.length)
  assert.is(await leaving.cancel(), 'cancelled')
  remote.release()
  assert.equal([await staying.outcome, remote.connections], ['done', 1])
})

test('a shared fetch is ended when its last caller leaves, and a later caller gets a new one', async () => {
  const { remote, refresh } = await stalledClone()
  const callers = [refresh(), refresh()]
  const socket = await until(() => remote.held.pop())
  assert.is(await refresh().cancel(), 'cancelled')
  const later = refresh()
  remote.stalls = false
  for (const caller of callers) assert.is(await caller.cancel(), 'cancelled')
  await until(() => socket.resume().destroyed)
  assert.equal([await later.outcome, remote.connections], ['done', 2])
})

test('a push to a stalled remote is cancelled, and is not taken for overtaken', async () => {
  const { remote, repos, clone } = await stalledClone()
  const merge = await prepare(await worktreeWith({ 'b.txt': 'b' }, clone), { repos })
  const landing = start((signal) => Git.landMerge(repos, clone, merge, signal))
  await until(() => remote.held.length)
  assert.is(await landing.cancel(), 'cancelled')
  remote.release()
  await value(Git.landMerge(repos, clone, merge, signal))
})

test.run()
