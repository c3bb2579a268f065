import { basename, join } from 'node:path'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import { commit, error, signal, value } from './fixtures.js'

/** What `git worktree add` has written when it is halfway. */
const beginWorktree = (repo) =>
  writeFiles(join(repo, '.git/worktrees/half'), {
    HEAD: `${'0'.repeat(40)}\n`,
    commondir: '../..\n',
    gitdir: `${tempFolder()}/.git\n`,
  })

test('a pack is received while a worktree is being made', async () => {
  const [from, to] = [makeRepo({ 'a.txt': 'a' }), makeRepo()]
  const commit = git(from, 'rev-parse', 'HEAD')
  beginWorktree(to)
  const pack = await value(Git.createPack(from, { commit, known: [] }, signal))
  await value(Git.receivePack(to, { pack, commit, refFolder: 'id', label: 'given' }, signal))
  assert.is(git(to, 'rev-parse', `refs/baton/id/given-${commit.slice(0, 12)}`), commit)
})

test('a fetch that meets a worktree being made is tried again', async () => {
  const [origin, repos] = [makeRepo(), Git.repositoriesIn(tempFolder())]
  const clone = await value(repos.find(`file://${origin}`, signal))
  git(origin, 'commit', '-q', '--allow-empty', '-m', 'Later')
  const half = beginWorktree(clone)
  // The worktree stays half made until the second try.
  const second = `[ -e ${half}/tried ] && rm -r ${half} || touch ${half}/tried`
  git(clone, 'config', 'remote.origin.uploadpack', `${second}; git-upload-pack`)
  await value(repos.refresh(clone, signal))
  assert.is(git(clone, 'log', '-1', '--format=%s'), 'Later')
})

test('a host that is away at first is asked again', async () => {
  const [origin, repos] = [makeRepo(), Git.repositoriesIn(tempFolder())]
  const clone = await value(repos.find(`file://${origin}`, signal))
  commit(origin, { 'b.txt': 'b' })
  const tried = join(tempFolder(), 'tried')
  const failOnce = `[ -e ${tried} ] || { touch ${tried}; exit 1; }; git-upload-pack`
  git(clone, 'config', 'remote.origin.uploadpack', failOnce)
  await value(repos.refreshWithRetries(clone, signal))
  assert.is(read(clone, 'b.txt'), 'b')
})

test('a repository is found from a folder inside it, and anything else says what to do', async () => {
  const [repo, repos] = [makeRepo({ 'in/a.txt': 'a' }), Git.repositoriesIn(tempFolder())]
  const why = async (typed) => (await error(repos.find(typed, signal))).detail
  assert.is(await value(repos.find(join(repo, 'in'), signal)), repo)
  assert.match(await why(join(repo, 'none')), 'does not exist')
  assert.match(await why(join(repo, 'in/a.txt')), 'is a file')
  assert.match(await why(tempFolder()), 'Run "git init" there')
  assert.match(await why(`file://${repo}/none`), /^Cannot reach file:.* git clone failed: /)
  assert.match(await why('http://me:secret@127.0.0.1/r.git'), 'no user name or password')
})

test('a clone is in a folder named after its repository', () => {
  const nameOf = (address) => basename(Git.clonePath('/data', address)).replace(/-\w{12}$/, '')
  assert.is(nameOf('file:///srv/Café_Shop.git/'), 'cafe-shop')
  assert.is(nameOf(`/srv/${'a'.repeat(30)} ${'b'.repeat(30)}`), 'a'.repeat(30))
  assert.is(nameOf(`/srv/${'a'.repeat(50)}`), 'a'.repeat(40))
})

test('a new repository has a branch with no tip until its files are committed', async () => {
  const repo = await value(Git.initRepository(join(tempFolder(), 'new'), signal))
  writeFiles(repo, { 'a.txt': 'a' })
  assert.equal(await value(Git.findBranch(repo, 'main', signal)), { branch: 'main', tip: null })
  assert.equal(await value(Git.inspectCheckout(repo, signal)), {
    branch: 'main',
    head: null,
    uncommitted: { count: 1, files: ['a.txt'] },
  })
  await value(Git.commitAllFiles(repo, 'Begin', signal))
  assert.is(git(repo, 'log', '--format=%an %s'), 'Baton Begin')
})

test('branches are found by their exact names, also after a rename', async () => {
  const repo = makeRepo()
  commit(repo, { 'b.txt': 'b' })
  git(repo, 'branch', 'baton/own')
  assert.is(await value(Git.findBranch(repo, 'main~1', signal)), null)
  git(repo, 'branch', '-m', 'main', 'trunk')
  assert.equal(await value(Git.listBranches(repo, signal)), ['trunk'])
  const renamedSince = (time) =>
    value(Git.findRenamedBranch(repo, { branch: 'main', since: time }, signal))
  assert.equal(
    [await renamedSince('2001-01-01'), await renamedSince('2999-01-01')],
    ['trunk', null],
  )
})

test.run()
