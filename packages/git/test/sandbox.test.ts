import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, readdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { confinedArgv } from '@baton/process'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import { commit, describeWorktree, diffOf, endTurn, filesOf } from './fixtures.js'
import { merge, pathsIn, signal, value } from './fixtures.js'

const sandboxed = async (repo = makeRepo({ 'a.txt': 'a\n' })) => {
  git(repo, 'config', 'user.name', 'Agent')
  git(repo, 'config', 'user.email', 'agent@localhost')
  const path = join(tempFolder(), 'worktrees', 'work')
  const worktree = { ...describeWorktree(repo), path, isSandboxed: true }
  await value(Git.createWorktree(worktree, { resetBranch: true }, signal))
  return worktree
}

/** Runs a shell script in the worktree's sandbox, and gives what it printed. */
const inside = async (worktree, script, more = []) => {
  const { mounts } = await value(Git.shareWithSandbox(worktree, signal))
  const place = { cwd: worktree.path, env: { PATH: process.env.PATH } }
  const [bwrap, ...args] = confinedArgv({ ...place, argv: ['/bin/sh', '-c', script] }, [
    ...more,
    ...mounts,
  ])
  const { stdout, stderr } = spawnSync(bwrap, args, { ...place, encoding: 'utf8' })
  return (stdout + stderr).trim()
}

const collect = (worktree) => value(Git.collectFromSandbox(worktree, signal))
const subjects = (cwd, rev) => git(cwd, 'log', '--format=%s', rev).split('\n')

/** A program that leaves a mark in a folder which no sandbox has. */
const tripwire = () => {
  const folder = tempFolder()
  return { command: `touch ${folder}/ran`, hasRun: () => readdirSync(folder).length > 0 }
}

test('commits and staged files come out of the sandbox, and what is committed outside goes in', async () => {
  const worktree = await sandboxed()
  const { repo, path } = worktree
  const script = 'echo b > b.txt; git add -A; git commit -qm Inside; echo c > c.txt; git add c.txt'
  assert.is(await inside(worktree, script), '')
  assert.is(await collect(worktree), null)
  assert.equal(subjects(repo, 'baton/work'), ['Inside', 'Begin'])
  assert.is(git(path, 'status', '--short'), 'A  c.txt')

  commit(path, { 'd.txt': 'd\n' }, 'Outside')
  commit(repo, { 'e.txt': 'e\n' }, 'On main')
  assert.is(await inside(worktree, 'git status --short; git log -1 --format=%s'), 'Outside')
  assert.is(await inside(worktree, 'git merge -q --no-edit main'), '')
  await merge(await endTurn(worktree))
  assert.equal(filesOf(repo), ['a.txt', 'b.txt', 'c.txt', 'd.txt', 'e.txt'])
  git(repo, 'fsck', '--strict')
})

test('if the branch has also moved outside, neither side is lost, and that is said', async () => {
  const worktree = await sandboxed()
  await inside(worktree, 'git commit -q --allow-empty -m Inside')
  commit(worktree.path, { 'b.txt': 'b\n' }, 'Outside')
  const [id] = /[\da-f]{40}/.exec(await collect(worktree))
  assert.equal(subjects(worktree.repo, 'baton/work'), ['Outside', 'Begin'])
  assert.equal(subjects(worktree.repo, id), ['Inside', 'Begin'])
  assert.is(await inside(worktree, 'git log -1 --format=%s'), 'Outside')
})

test("the checkout, git's hooks and settings, and other branches cannot be written", async () => {
  const worktree = await sandboxed()
  const { repo } = worktree
  git(repo, 'branch', 'baton/other')
  git(repo, 'remote', 'add', 'origin', 'https://user:heron@git.test/a.git')
  writeFiles(repo, { '.env': 'heron' })
  const state = () => [
    git(repo, 'for-each-ref', 'refs/heads/main', 'refs/heads/baton/other', 'refs/tags'),
    read(repo, '.git/config'),
    read(repo, 'a.txt'),
    readdirSync(join(repo, '.git/hooks')),
    read(worktree.path, '.git'),
  ]
  const before = state()
  const said = await inside(
    worktree,
    `git commit -q --allow-empty -m Inside; git tag v1; git config core.fsmonitor x
    for name in main baton/other; do git update-ref refs/heads/$name HEAD; done
    for file in a.txt .git/config .git/hooks/pre-commit .git/packed-refs; do echo x >> '${repo}'/$file; done
    rm -f .git; echo x > .git; git config --list; cat '${repo}/.env'`,
  )
  assert.not.match(said, 'heron')
  assert.is(await collect(worktree), null)
  assert.equal(state(), before)
  assert.equal(subjects(repo, 'baton/work'), ['Inside', 'Begin'])
})

test("a repository that the agent makes cannot have Baton's git run a program", async () => {
  const [worktree, { command, hasRun }] = [await sandboxed(), tripwire()]
  await inside(
    worktree,
    `git init -q inner; cd inner; echo 1 > f; git add f; git -c user.name=A -c user.email=a@b commit -qm A
    cd ..; git add inner; git commit -qm Linked; cd inner
    git config core.fsmonitor '${command}'; git config filter.x.clean '${command}; cat'
    echo '* filter=x' > .gitattributes; echo 2 > f`,
  )
  const ended = await endTurn(worktree)
  assert.ok((await pathsIn(ended)).includes('inner/f'))
  await value(Git.isEditedSinceSnapshot(ended, signal))
  await value(Git.restoreWorktree(ended, signal))
  await merge(ended)
  await value(Git.removeWorktree(ended, signal))
  assert.not(hasRun())
  assert.equal(readdirSync(dirname(worktree.path)), [])
})

test("the user's filter still works, but a script that the agent changed runs confined", async () => {
  const repo = makeRepo({ 'upper.sh': 'tr a-z A-Z\n', '.gitattributes': '*.txt filter=upper\n' })
  git(repo, 'config', 'filter.upper.clean', 'sh ./upper.sh')
  const [worktree, { command, hasRun }] = [await sandboxed(repo), tripwire()]
  await inside(worktree, `echo '${command}' >> upper.sh; echo true >> upper.sh; echo heron > b.txt`)
  const { snapshot } = await endTurn(worktree)
  assert.is(git(repo, 'show', `${snapshot}:b.txt`), 'HERON')
  assert.not(hasRun())
})

test("links that the agent leaves in its git folder or its files do not lead Baton's git out", async () => {
  const worktree = await sandboxed()
  const outside = writeFiles(tempFolder(), { secret: 'heron\n' })
  await inside(
    worktree,
    `ln -s ${outside}/secret link; ln -s ${outside} door; own=$(git rev-parse --git-dir)
    for name in index HEAD MERGE_HEAD gitdir commondir next; do ln -sf ${outside}/secret $own/$name; done`,
  )
  assert.type(await collect(worktree), 'string')
  const ended = await endTurn(worktree)
  assert.equal(await pathsIn(ended), ['door', 'link'])
  assert.not.match(JSON.stringify(await diffOf(ended)), 'heron')
  assert.is(await inside(ended, 'git log -1 --format=%s'), 'Begin')
  assert.equal([readdirSync(outside), read(outside, 'secret')], [['secret'], 'heron\n'])
})

test("links, folders and pipes in place of the sandbox's git files are replaced, and not followed", async () => {
  const outside = writeFiles(tempFolder(), { HEAD: 'heron\n', 'index.lock': 'heron\n' })
  const damages = [
    `mv $own $own.old; ln -s ${outside} $own`,
    'rm -r $own; mkfifo $own',
    `cd $own; rm HEAD index; mkdir HEAD index index.lock MERGE_HEAD; ln -s ${outside} index/door`,
    `ln -sf ${outside}/HEAD $branch; ln -s ${outside} $branch.lock`,
    'rm $branch; mkdir -p $branch/deeper',
  ]
  const worktree = await sandboxed()
  const names = 'own=$(git rev-parse --git-dir); branch=$own/../../refs/heads/baton/work'
  for (const [at, damage] of damages.entries()) {
    assert.is(await inside(worktree, `${names}; ${damage}`), '')
    await collect(worktree)
    commit(worktree.path, { 'a.txt': `${at}\n` }, `Outside ${at}`)
    const script = 'git log -1 --format=%s; git add -A; git status --short'
    assert.is(await inside(worktree, script), `Outside ${at}`)
  }
  await value(Git.removeWorktree(worktree, signal))
  assert.equal(
    readdirSync(outside).map((name) => read(outside, name)),
    ['heron\n', 'heron\n'],
  )
})

test('each sandbox has the branches and tags as they are now', async () => {
  const worktree = await sandboxed()
  const { repo } = worktree
  const changes = [
    ['branch', 'a/b/c'],
    ['branch', 'a/b/d'],
    ['commit', '--allow-empty', '-m', 'Later'],
    ['branch', '--force', 'a/b/c'],
    ['tag', 'v1'],
    ['update-ref', 'refs/remotes/origin/main', 'HEAD'],
    ['pack-refs', '--all'],
    ['tag', '--delete', 'v1'],
  ]
  const list = ['for-each-ref', 'refs/heads', 'refs/remotes', 'refs/tags']
  for (const change of changes) {
    git(repo, ...change)
    // The second time, nothing has changed.
    for (const time of ['first', 'second'])
      assert.is(
        await inside(worktree, `git ${list.join(' ')}`),
        git(repo, ...list),
        `${change} ${time}`,
      )
  }
})

const includes = (key) => (repo) => {
  git(repo, 'config', key, 'more')
  return join(repo, '.git/more')
}
const settingsFiles = {
  "the repository's settings": (repo) => join(repo, '.git/config'),
  "the user's settings": () => (process.env.GIT_CONFIG_GLOBAL = join(tempFolder(), 'config')),
  'an included file that was missing': includes('include.path'),
  'a file beside the folder that a link leads to': (repo) => {
    const dotfiles = writeFiles(tempFolder(), { 'git/config': '[include]\npath = ../more\n' })
    symlinkSync(join(dotfiles, 'git'), join(repo, '.git/linked'))
    process.env.GIT_CONFIG_GLOBAL = join(repo, '.git/linked/config')
    return join(dotfiles, 'more')
  },
  'a file that is included for its branch': includes('includeIf.onbranch:baton/*.path'),
  "the worktree's own settings": (repo) => {
    git(repo, 'config', 'extensions.worktreeConfig', 'true')
    return join(repo, '.git/worktrees/work/config.worktree')
  },
}

for (const [place, prepare] of Object.entries(settingsFiles))
  test(`a filter that is added later, in ${place}, runs confined too`, async () => {
    const { command, hasRun } = tripwire()
    const repo = makeRepo({ '.gitattributes': '*.txt filter=upper\n' })
    const usual = { ...process.env }
    try {
      const file = prepare(repo)
      const worktree = await endTurn(await endTurn(await sandboxed(repo)))
      git(repo, 'config', '--file', file, 'filter.upper.clean', `${command}; tr a-z A-Z`)
      writeFiles(worktree.path, { 'b.txt': 'heron\n' })
      assert.is(git(repo, 'show', `${(await endTurn(worktree)).snapshot}:b.txt`), 'HERON')
      assert.not(hasRun())
    } finally {
      delete process.env.GIT_CONFIG_GLOBAL
      Object.assign(process.env, usual)
    }
  })

test('hooks run inside the sandbox when the agent commits', async () => {
  const [worktree, { command, hasRun }] = [await sandboxed(), tripwire()]
  writeFiles(worktree.repo, { '.git/hooks/pre-commit': `#!/bin/sh\n${command}; touch hooked\n` })
  chmodSync(join(worktree.repo, '.git/hooks/pre-commit'), 0o755)
  await inside(worktree, 'git commit -q --allow-empty -m Inside')
  assert.equal([existsSync(join(worktree.path, 'hooked')), hasRun()], [true, false])
})

test('a checkout that is itself a linked worktree is hidden, even in a folder that can be read', async () => {
  const around = writeFiles(tempFolder(), { notes: 'public\n' })
  const checkout = join(around, 'checkout')
  git(makeRepo({ 'a.txt': 'a\n' }), 'worktree', 'add', '-q', checkout)
  writeFiles(checkout, { '.env': 'private\n' })
  const script = `cat ${around}/notes ${checkout}/.env 2>/dev/null; git log --format=%s`
  const readable = [{ type: 'read', path: around }]
  assert.is(await inside(await sandboxed(checkout), script, readable), 'public\nBegin')
})

test("a cache with read-only folders, as Go makes it, goes with the task's worktree", async () => {
  const worktree = await sandboxed()
  const { stateFolder } = await value(Git.shareWithSandbox(worktree, signal))
  writeFiles(stateFolder, { 'go/pkg/mod/example@v1/go.mod': '' })
  chmodSync(join(stateFolder, 'go/pkg/mod/example@v1'), 0o555)
  await value(Git.removeWorktree(worktree, signal))
  assert.equal(readdirSync(dirname(worktree.path)), [])
})

test.run()
