// A conflict counts as resolved only when someone has resolved it, and main never loses other work.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  bringIn,
  bringingIn,
  collecting,
  commit,
  endTurn,
  filesOf,
  merge,
  pathsIn,
  preparing,
  refusal,
  sh,
  signal,
  value,
  worktreeWith,
} from './fixtures.js'

/** Both sides have changed `a.txt`, or what `task` and `main` say. main has also changed `b.txt` and added `new.txt`. */
const diverged = async ({ task = 'echo task > a.txt', main = 'echo main > a.txt', files } = {}) => {
  const worktree = await worktreeWith(
    {},
    makeRepo({ 'a.txt': 'old\n', 'b.txt': 'old\n', ...files }),
  )
  sh(worktree.path, task)
  sh(
    worktree.repo,
    `${main}; echo main > b.txt; echo main > new.txt; git add -A; git commit -m Other`,
  )
  return worktree
}

const keepsOtherWork = ({ repo }) =>
  assert.equal([read(repo, 'b.txt'), read(repo, 'new.txt')], ['main\n', 'main\n'])

/** Hands the conflicts to an agent that runs `script`. */
const resolveWith = async (script, { completed = true, ...sides } = {}) => {
  const worktree = await bringIn(await diverged(sides))
  sh(worktree.path, script)
  return endTurn(worktree, { completed })
}

test('the agent gets a merge in progress, which plain git can show and abort', async () => {
  const before = await diverged()
  assert.is(await refusal(preparing(before)), 'conflict a.txt')
  const { path, repo } = await bringIn(before)
  assert.is(git(path, 'status', '--porcelain'), 'UU a.txt\nM  b.txt\nA  new.txt')
  assert.equal(
    [git(path, 'show', ':2:a.txt'), git(path, 'rev-parse', 'MERGE_HEAD')],
    ['task', git(repo, 'rev-parse', 'main')],
  )
  git(path, 'merge', '--abort')
  assert.equal([git(path, 'status', '--porcelain'), read(path, 'a.txt')], ['', 'task\n'])
  assert.is(await refusal(bringingIn(await worktreeWith({ 'b.txt': 'b' }))), 'no_conflict')
})

test('the merge goes on in a folder that is made again, and on a worker', async () => {
  const worktree = await resolveWith('echo half > notes.txt', { completed: false })
  const onWorker = {
    ...worktree,
    repo: join(tempFolder(), 'bare'),
    path: join(tempFolder(), 'work'),
  }
  const fetchPack = (known) =>
    Git.createPack(worktree.repo, { commit: worktree.snapshot, known }, signal)
  await value(Git.checkOutCachedWorktree(onWorker, fetchPack, signal))
  rmSync(worktree.path, { recursive: true })
  await value(Git.restoreWorktree(worktree, signal))
  for (const { path } of [worktree, onWorker])
    assert.is(git(path, 'status', '--porcelain'), 'UU a.txt\nM  b.txt\nA  new.txt\nA  notes.txt')
})

for (const script of [
  'echo both > a.txt',
  'echo both > a.txt; git add a.txt',
  'echo both > a.txt; git commit -am Resolved',
  'git merge --abort; git rebase main; echo both > a.txt; git add a.txt; git rebase --continue',
])
  test(`after "${script}" the merge and the diff have only the resolution`, async () => {
    const worktree = await resolveWith(script)
    assert.equal(await pathsIn(worktree), ['a.txt'])
    await merge(worktree)
    assert.is(read(worktree.repo, 'a.txt'), 'both\n')
    keepsOtherWork(worktree)
  })

for (const [script, refused] of Object.entries({
  'git merge --abort; git reset --hard; git clean -fd; echo both > a.txt': 'conflict a.txt',
  'git reset --hard; echo both > a.txt': 'conflict a.txt',
  'git checkout HEAD -- .; git rm -f new.txt; echo both > a.txt': 'undoes b.txt new.txt',
  'git merge --abort; git merge -s ours main': 'undoes b.txt new.txt',
  'git merge --abort; git reset --soft main': 'undoes b.txt new.txt',
  true: 'markers a.txt',
  'git commit -am Done': 'markers a.txt',
  "sed -i '/^<<<<<<</d' a.txt": 'markers a.txt',
  "sed -i '/^[<>]/d' a.txt": 'markers a.txt',
  'git checkout -m a.txt; git add a.txt': 'markers a.txt',
  'git merge --abort; git merge main; git commit -am Done': 'markers a.txt',
  "sed -i 's/$/\\r/' a.txt; echo 'a.txt -diff' > .gitattributes": 'markers a.txt',
}))
  test(`after "${script}" the merge is refused as ${refused}`, async () => {
    assert.is(await refusal(preparing(await resolveWith(script))), refused)
  })

test('markers of another size are found, anyway does not let them through, and an undoing can be confirmed', async () => {
  const files = { '.gitattributes': '* conflict-marker-size=3\n' }
  assert.is(
    await refusal(preparing(await resolveWith('true', { files }), { anyway: true })),
    'markers a.txt',
  )
  const undoing = await resolveWith('git merge --abort; git merge -s ours main')
  await merge(undoing, { anyway: true })
  assert.equal(filesOf(undoing.repo), ['a.txt', 'b.txt'])
})

test("the markers of an agent's own merge are refused, and those of a file about markers are not", async () => {
  const own = await diverged()
  sh(own.path, 'git commit -am Mine; git merge main')
  assert.is(await refusal(preparing(own)), 'markers a.txt')
  const manual = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n'
  const { repo } = await merge(await worktreeWith({ 'manual.md': manual }))
  assert.is(read(repo, 'manual.md'), manual)
})

const TEN = [...'0123456789'].map((digit) => `line ${digit}\n`).join('')
const inTenLines = {
  files: { 'a.txt': TEN },
  task: 'sed -i 1s/.*/task/ a.txt',
  main: 'sed -i "1s/.*/main/; 9s/.*/also main/" a.txt',
}

test("a resolution may choose the task's side of a conflict, but not drop main's other lines in that file", async () => {
  const wholeFile = await resolveWith('git checkout --ours a.txt; git add a.txt', inTenLines)
  assert.is(await refusal(preparing(wholeFile)), 'undoes a.txt')
  const { repo } = await merge(await resolveWith("sed -i '/^<</d; /^==/,/^>>/d' a.txt", inTenLines))
  assert.is(read(repo, 'a.txt'), TEN.replace('line 0', 'task').replace('line 8', 'also main'))
  const soft = await diverged({ ...inTenLines, main: 'sed -i 9s/.*/main/ a.txt' })
  sh(soft.path, 'git reset --soft main; git checkout main b.txt new.txt')
  assert.is(await refusal(preparing(soft)), 'undoes a.txt')
})

test("an agent that goes back to the task's version and gives up has decided nothing", async () => {
  assert.is(
    await refusal(preparing(await resolveWith('git checkout HEAD a.txt', { completed: false }))),
    'unfinished a.txt',
  )
})

test('a file against a folder stays a conflict until someone decides it', async () => {
  const sides = { task: 'echo file > x', main: 'mkdir x; echo y > x/y' }
  assert.match(await refusal(preparing(await resolveWith('true', sides))), /^unfinished x~/)
  const own = await diverged(sides)
  sh(own.path, 'git add -A; git commit -m Mine; git merge main')
  assert.is(await refusal(preparing(own)), 'unfinished x~HEAD')
})

test('a conflict can be resolved after the base was amended, and after an earlier merge', async () => {
  const amended = await worktreeWith({ 'a.txt': 'task\n' }, makeRepo({ 'a.txt': 'old\n' }))
  sh(amended.repo, 'echo main > a.txt; git commit --amend -am Amended')
  const again = await merge(await worktreeWith({ 'a.txt': 'first\n' }))
  commit(again.repo, { 'a.txt': 'main\n' })
  writeFiles(again.path, { 'a.txt': 'second\n' })
  for (const before of [amended, again]) {
    const worktree = await bringIn(before)
    writeFiles(worktree.path, { 'a.txt': 'both\n' })
    assert.is(
      read((await merge(await endTurn(worktree, { completed: true }))).repo, 'a.txt'),
      'both\n',
    )
  }
})

for (const [script, file] of Object.entries({
  'git mv a.txt moved.txt; git commit -am Mine; git merge main': 'moved.txt',
  'git stash; echo other > a.txt; git commit -am Other; git stash pop': 'a.txt',
  'git commit -am Mine; git cherry-pick main': 'a.txt',
}))
  test(`the markers of "${script}" are refused once they are committed, unless they are confirmed`, async () => {
    const worktree = await diverged(inTenLines)
    sh(worktree.path, `${script}; git add -A; git commit -m Done`)
    assert.is(await refusal(collecting(worktree)), `markers ${file}`)
    await value(collecting(worktree, { anyway: true }))
  })

const withoutMarkers = {
  'a binary file': { task: 'printf "\\0task" > a.txt', main: 'printf "\\0main" > a.txt' },
  'an edit against a deletion': { main: 'rm a.txt' },
  'a deletion against an edit': { task: 'rm a.txt' },
}

for (const [name, sides] of Object.entries(withoutMarkers))
  test(`${name} stays a conflict until someone decides it`, async () => {
    for (const [script, completed] of [
      ['true', false],
      ['true', true],
      ['git commit -am "I give up"', false],
    ])
      assert.is(
        await refusal(preparing(await resolveWith(script, { ...sides, completed }))),
        'unfinished a.txt',
        script,
      )
    const byAgent = await resolveWith('git add a.txt; echo x > x.txt', sides)
    keepsOtherWork(await merge(byAgent))
    const byHand = await resolveWith('echo x > x.txt', { ...sides, completed: false })
    git(byHand.path, 'add', 'a.txt')
    keepsOtherWork(await merge(byHand))
  })

test('where format 1 moved the base and the agent then reset the files, the merge is refused', async () => {
  const worktree = await diverged()
  const moved = { ...(await endTurn(worktree)), base: git(worktree.repo, 'rev-parse', 'main') }
  assert.is(await refusal(preparing(moved)), 'undoes b.txt new.txt')
})

test.run()
