// A diff holds the work's own changes, and nothing else.
import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  commit,
  diffOf,
  endTurn,
  filesOf,
  merge,
  pathsIn,
  refusal,
  sh,
  signal,
  value,
  worktreeWith,
} from './fixtures.js'

test('a diff reads the folder, stores nothing, and folds a long patch until its file is asked for', async () => {
  const worktree = await worktreeWith({ 'long.txt': 'line\n'.repeat(40_000), 'b.txt': 'a\n' })
  const { repo, base } = worktree
  rmSync(join(worktree.path, 'a.txt'))
  const stored = git(repo, 'count-objects', '-v')
  assert.equal(
    (await diffOf(worktree)).files.map((file) => [
      file.path,
      file.status,
      file.oldPath,
      file.folded,
    ]),
    [
      ['b.txt', 'renamed', 'a.txt', false],
      ['long.txt', 'added', null, true],
    ],
  )
  assert.match((await diffOf(worktree, { path: 'long.txt' })).files[0].patch, '+line\n')
  assert.is(git(repo, 'count-objects', '-v'), stored)
  assert.is(await refusal(Git.readDiff(worktree, { to: '1'.repeat(40) }, signal)), 'no_commits')
  const { snapshot } = await endTurn(worktree)
  const summary = await value(Git.summarizeChanges(worktree, base, snapshot, signal))
  assert.equal([summary.count, summary.additions], [2, 40_000])
  assert.is(await value(Git.summarizeChanges(worktree, base, '1'.repeat(40), signal)), null)
  assert.ok(await value(Git.filesDiffer(repo, base, snapshot, signal)))
})

for (const script of [
  'git rebase main',
  'git merge main',
  'git merge --no-commit --no-ff main',
  'git merge origin/main',
])
  test(`after "${script}", the diffs of the work and of that turn leave out what came in`, async () => {
    const made = await worktreeWith({ 'first.txt': '1' })
    sh(made.path, 'git add -A; git commit -m First')
    const before = await endTurn(made)
    commit(made.repo, { 'theirs.txt': 't' })
    if (script.includes('origin'))
      sh(
        made.repo,
        'git remote add origin .; git fetch origin; git branch -u origin/main; git reset --hard HEAD~',
      )
    sh(made.path, `${script}; echo 2 > second.txt`)
    const after = await endTurn(before)
    const summary = await value(
      Git.summarizeChanges(after, before.snapshot, after.snapshot, signal),
    )
    assert.equal(
      [await pathsIn(after), await pathsIn(after, { from: before.snapshot }), summary.count],
      [['first.txt', 'second.txt'], ['second.txt'], 1],
    )
  })

test('work that the user has merged by hand is still its diff, and is not unmerged', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  sh(worktree.path, 'git add -A; git commit -m One; echo c > c.txt; git add -A; git commit -m Two')
  git(worktree.repo, 'merge', '-q', 'baton/work')
  assert.equal(await pathsIn(worktree), ['b.txt', 'c.txt'])
  assert.not((await value(Git.readStanding(worktree, null, signal))).unmerged)
})

test('work that was rebased onto an amended base does not undo the amendment', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  sh(worktree.repo, 'echo amended > a.txt; git commit --amend -am Amended')
  sh(worktree.path, 'git add -A; git commit -m B; git rebase --onto main HEAD~')
  assert.equal(
    [await pathsIn(worktree), read((await merge(worktree)).repo, 'a.txt')],
    [['b.txt'], 'amended\n'],
  )
})

for (const attributes of ['* text', '* text eol=crlf', '* ident', '* filter=upper'])
  test(`with "${attributes}", a file that nobody has edited is in no diff and no merge`, async () => {
    const odd = 'mixed\r\nline ends\n$Id: kept $\n'
    const repo = makeRepo({ 'odd.txt': odd, 'edited.txt': odd })
    git(
      writeFiles(repo, { '.gitattributes': `${attributes}\n.gitattributes -filter\n` }),
      'add',
      '.gitattributes',
    )
    sh(
      repo,
      'git commit -m Attributes; git config filter.upper.clean "tr a-z A-Z"; git switch --detach',
    )
    const worktree = await worktreeWith({ 'edited.txt': 'EDITED\n' }, repo)
    for (const script of ['true', 'touch odd.txt', 'git commit -am All']) {
      sh(worktree.path, script)
      assert.equal(await pathsIn(worktree), ['edited.txt'], script)
    }
    await merge(worktree)
    assert.is(git(repo, 'diff', '--name-only', 'main~', 'main'), 'edited.txt')
  })

test('files that an agent converts to new attributes are its work, and the others are not', async () => {
  const repo = makeRepo({ 'converted.txt': 'a\r\n', 'left.txt': 'a\r\n' })
  const worktree = await worktreeWith({ '.gitattributes': '* text\n' }, repo)
  sh(worktree.path, 'git add --renormalize converted.txt; touch left.txt')
  assert.equal(await pathsIn(worktree), ['.gitattributes', 'converted.txt'])
})

test('a filter finds its key in the git folder', async () => {
  const repo = writeFiles(makeRepo(), {
    '.git/cipher/key': 'k',
    '.gitattributes': 'private filter=cipher\n',
    private: 'hush\n',
  })
  const cipher = 'test -f "$(git rev-parse --git-dir)/cipher/key" && tr a-z n-za-m'
  for (const [key, setting] of Object.entries({ clean: cipher, smudge: cipher, required: 'true' }))
    git(repo, 'config', `filter.cipher.${key}`, setting)
  commit(repo, {})
  const worktree = await worktreeWith({}, repo)
  assert.equal([read(worktree.path, 'private'), await pathsIn(worktree)], ['hush\n', []])
  await merge({ ...worktree, path: writeFiles(worktree.path, { private: 'more\n' }) })
  await value(Git.removeWorktree(worktree, signal))
  assert.equal(
    [read(repo, 'private'), git(repo, 'show', 'main:private'), read(repo, '.git/cipher/key')],
    ['more\n', 'zber', 'k'],
  )
})

test('a link to something that the checkout ignores is no part of the work, and any other link is', async () => {
  const repo = writeFiles(makeRepo({ '.gitignore': 'node_modules/\n' }), { 'node_modules/dep': '' })
  const worktree = await worktreeWith({}, repo)
  symlinkSync(join(repo, 'node_modules'), join(worktree.path, 'node_modules'))
  symlinkSync('.gitignore', join(worktree.path, 'own-link'))
  assert.equal(filesOf((await merge(worktree)).repo), ['.gitignore', 'own-link'])
  assert.ok((await value(Git.archiveWorktree(worktree, signal))).removable)
})

for (const damage of ['echo junk >', 'rm', 'truncate -s 20'])
  test(`after "${damage} index", the diff, the merge and the kept files are whole`, async () => {
    const worktree = await worktreeWith({ 'b.txt': 'b' })
    sh(worktree.path, `${damage} "$(git rev-parse --git-dir)/index"`)
    assert.equal(
      [await pathsIn(worktree), filesOf((await merge(worktree)).repo)],
      [['b.txt'], ['a.txt', 'b.txt']],
    )
    assert.ok((await value(Git.archiveWorktree(worktree, signal))).removable)
  })

test('with a damaged index, what a sparse checkout leaves out is not taken for deleted', async () => {
  const repo = makeRepo({ 'in/a.txt': 'a', 'out/b.txt': 'b' })
  git(repo, 'sparse-checkout', 'set', 'in')
  const worktree = await worktreeWith({ 'in/new.txt': 'new' }, repo)
  sh(worktree.path, 'rm in/a.txt; echo junk > "$(git rev-parse --git-dir)/index"')
  assert.equal(await pathsIn(worktree), ['in/a.txt', 'in/new.txt'])
})

test('edits to files that git was told not to look at are in the diff', async () => {
  for (const hide of [
    'git update-index --assume-unchanged a.txt b.txt',
    'git update-index --skip-worktree a.txt b.txt',
    'git update-index --skip-worktree a.txt; git update-index --assume-unchanged a.txt',
  ]) {
    const worktree = await worktreeWith({}, makeRepo({ 'a.txt': 'a', 'b.txt': 'b' }))
    sh(worktree.path, `${hide}; echo edited > a.txt`)
    assert.equal(await pathsIn(worktree), ['a.txt'], hide)
  }
})

test('an ignored file that was added by force outlasts a damaged index and a lost folder', async () => {
  const begun = await worktreeWith({ 'kept.log': 'x' }, makeRepo({ '.gitignore': '*.log' }))
  sh(begun.path, 'git add --force kept.log')
  const worktree = await endTurn(begun)
  sh(worktree.path, 'echo y > other.log; echo junk > "$(git rev-parse --git-dir)/index"')
  assert.equal(await pathsIn(worktree), ['kept.log'])
  rmSync(worktree.path, { recursive: true })
  assert.equal(await pathsIn(await endTurn(worktree)), ['kept.log'])
})

test('a base that is behind its upstream is said to be', async () => {
  const repo = makeRepo()
  const plan = async () =>
    (await value(Git.planWorktree({ repo, name: 'a', base: null, baseBranch: null }, signal))).base
      .behind
  commit(repo, { 'b.txt': 'b' })
  sh(repo, 'git remote add origin .; git fetch origin; git branch -u origin/main')
  assert.is(await plan(), null)
  git(repo, 'reset', '-q', '--hard', 'HEAD~')
  assert.equal(await plan(), { upstream: 'origin/main', commits: 1 })
})

test.run()
