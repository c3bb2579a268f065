import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { git, makeRepo, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { packOf, receive } from '../src/workspace/packs.js'
import { repositoriesIn } from '../src/workspace/repositories.js'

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
  await receive(to, 'given', commit, await packOf(from, [commit], []))
  assert.is(git(to, 'for-each-ref', '--format=%(objectname)', 'refs/baton'), commit)
})

test('a fetch that meets a worktree being made is tried again', async () => {
  const [origin, repos] = [makeRepo(), repositoriesIn(tempFolder())]
  const clone = (await repos.find(`file://${origin}`)).right
  git(origin, 'commit', '-q', '--allow-empty', '-m', 'Later')
  const half = beginWorktree(clone)
  // The worktree stays half made until the second try.
  const second = `[ -e ${half}/tried ] && rm -r ${half} || touch ${half}/tried`
  git(clone, 'config', 'remote.origin.uploadpack', `${second}; git-upload-pack`)
  await repos.refresh(clone)
  assert.is(git(clone, 'log', '-1', '--format=%s'), 'Later')
})

test.run()
