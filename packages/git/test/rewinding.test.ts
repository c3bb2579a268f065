import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import { bringIn, commit, endTurn, filesOf, merge, pathsIn, preparing } from './fixtures.js'
import { refusal, sh, signal, value, workIn, worktreeWith } from './fixtures.js'

const rewinding = (worktree, snapshot, pushed = null) =>
  Git.snapshotRewind(worktree, { snapshot, pushed }, signal)

/** The worktree as it is on record after a rewind, before its folder is restored. */
const recordRewind = async (worktree, ...target) => ({
  ...worktree,
  ...(await value(rewinding(worktree, ...target))),
  conflicts: null,
})

const restored = async (worktree) => {
  await value(Git.restoreWorktree(worktree, signal))
  return worktree
}

const rewind = async (...args) => restored(await recordRewind(...args))

const turn = (worktree, script) => {
  sh(worktree.path, script)
  return endTurn(worktree)
}

/** HEAD, its branch, and what is uncommitted. */
const stateOf = ({ path }) => [
  git(path, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
  git(path, 'status', '--porcelain', '-uall'),
]

const COMMIT = 'git add -A; git commit -m Step'

/** Each of the two turns commits one file, and leaves another uncommitted. */
const twoTurns = async (repo = makeRepo({ 'a.txt': 'a\n' })) => {
  const first = await turn(await worktreeWith({}, repo), `echo 1 > one; ${COMMIT}; echo x > loose`)
  const atFirst = stateOf(first)
  sh(first.path, `echo 2 > two; rm one; ${COMMIT}; echo y > later`)
  return { first, atFirst, second: await endTurn(first) }
}

const committing = (worktree, lastPushed) => async () =>
  Git.commitWork(await workIn(worktree), { message: 'Push', lastPushed, noVerify: true }, signal)()

const push = async (worktree, lastPushed = null) =>
  (await value(committing(worktree, lastPushed))).commit

test('a rewind takes back the files and the commits, and an undo returns them', async () => {
  const { first, atFirst, second } = await twoTurns(makeRepo({ '.gitignore': '*.log\n' }))
  writeFiles(second.path, { 'run.log': 'ignored', unrecorded: 'by hand' })
  const atSecond = stateOf(second)
  const recorded = await recordRewind(second, first.snapshot)
  assert.equal(stateOf(second), atSecond)

  await restored(recorded)
  assert.equal([stateOf(recorded), read(recorded.path, 'run.log')], [atFirst, 'ignored'])
  assert.is((await endTurn(recorded)).snapshot, recorded.snapshot)
  git(recorded.repo, 'reflog', 'expire', '--expire=now', '--all')
  git(recorded.repo, 'gc', '--quiet', '--prune=now')
  const undone = await rewind(recorded, recorded.kept)
  assert.equal(stateOf(undone), atSecond)
  assert.equal(stateOf(await rewind(undone, null)), [`${first.base}\nrefs/heads/baton/work`, ''])
})

test('a second rewind to the same place takes back what was edited in between', async () => {
  const once = await rewind(await worktreeWith(), null)
  writeFiles(once.path, { 'a.txt': 'edited' })
  assert.is(read((await rewind(once, null)).path, 'a.txt'), 'a\n')
})

test('a restore that was cut short finishes, and one that is done keeps later commits', async () => {
  const { first, atFirst, second } = await twoTurns()
  const recorded = await recordRewind(second, first.snapshot)
  git(recorded.path, 'reset', '--quiet', `${recorded.snapshot}^`)
  assert.equal(stateOf(await restored(recorded)), atFirst)
  const later = commit(recorded.path, { three: '3' })
  await value(Git.removeWorktree(recorded, signal))
  assert.equal(stateOf(await restored(recorded)), [`${later}\nrefs/heads/baton/work`, ''])
})

test('a rewind holds when the folder is freed before it is restored', async () => {
  const { first, atFirst, second } = await twoTurns()
  const recorded = await recordRewind(second, first.snapshot)
  await value(Git.removeWorktree(recorded, signal))
  assert.equal(await pathsIn(recorded), ['loose', 'one'])
  assert.equal(stateOf(await restored(recorded)), atFirst)
})

test('a push with no folder leaves out the commits that were rewound', async () => {
  const { first, second } = await twoTurns()
  const recorded = await recordRewind(second, first.snapshot)
  await value(Git.removeWorktree(recorded, signal))
  const pushed = await push(recorded)
  assert.is(
    git(first.repo, 'rev-parse', `${pushed}^@`),
    git(first.repo, 'rev-parse', `${first.snapshot}^`),
  )
})

test('a worker follows a rewind, and passes it on to a folder that missed it', async () => {
  const { first, atFirst, second } = await twoTurns()
  const place = { repo: join(tempFolder(), 'bare'), path: join(tempFolder(), 'work') }
  const checkOut = async (worktree) => {
    const fetchPack = (known) =>
      Git.createPack(first.repo, { commit: worktree.snapshot, known }, signal)
    await value(Git.checkOutCachedWorktree({ ...worktree, ...place }, fetchPack, signal))
  }
  const third = await turn(second, 'echo built > .gitignore')
  await checkOut(third)
  writeFiles(place.path, { built: 'ignored until the rewind' })
  const recorded = await recordRewind(third, first.snapshot)
  await checkOut(recorded)
  assert.equal(stateOf(place), atFirst)

  commit(place.path, { three: '3' })
  const made = await value(Git.snapshotCachedWorktree({ ...recorded, ...place }, signal))
  const pack = await value(Git.createPack(place.repo, { commit: made, known: [] }, signal))
  await value(
    Git.receivePack(first.repo, { pack, commit: made, refFolder: 'id', label: 'made' }, signal),
  )
  assert.equal(stateOf(await restored({ ...recorded, snapshot: made })), stateOf(place))
})

test("a rewind returns to the task's branch, and moves no other", async () => {
  const { first, atFirst, second } = await twoTurns()
  const tip = git(first.repo, 'rev-parse', 'baton/work')
  const away = await turn(second, `git switch -c develop main; echo d > d; ${COMMIT}`)
  const develop = git(first.repo, 'rev-parse', 'develop')
  assert.equal(stateOf(await rewind(away, first.snapshot)), atFirst)
  assert.is(git(first.repo, 'rev-parse', 'develop'), develop)
  assert.match(git(first.repo, 'for-each-ref', '--points-at', tip), 'rewound-branch')
})

test('a rewind is refused for a missing snapshot, a second checkout or a rebase', async () => {
  const { first, second } = await twoTurns()
  const refs = git(first.repo, 'for-each-ref')
  assert.is(await refusal(rewinding(second, 'f'.repeat(40))), 'no_commits')
  git(first.repo, 'switch', '--quiet', '--ignore-other-worktrees', 'baton/work')
  assert.is(await refusal(rewinding(second, first.snapshot)), 'checkout')
  git(first.repo, 'switch', '--quiet', 'main')
  sh(second.path, 'git rebase --exec false main')
  assert.is(await refusal(rewinding(second, first.snapshot)), 'checkout')
  assert.is(git(first.repo, 'for-each-ref'), refs)
})

test('what only later rules ignore is set aside, and comes back with an undo', async () => {
  const start = await worktreeWith({}, makeRepo({ '.gitignore': '*.log\n', 'local.json': 'old' }))
  const ignored = { 'deps/a/i.js': 'i', 'app/.env': 'secret', 'local.json': 'mine' }
  const staying = { 'run.log': 'log', '.cache/.gitignore': '*\n', '.cache/files/x': 'x' }
  writeFiles(start.path, { ...ignored, ...staying })
  const later = await turn(
    start,
    `printf 'deps/\\n.env\\nlocal.json\\n' >> .gitignore; git rm --cached local.json; ${COMMIT}`,
  )
  const back = await rewind(later, null)
  assert.equal([stateOf(back)[1], read(back.path, 'local.json')], ['', 'old'])
  for (const path of Object.keys(staying)) assert.ok(existsSync(join(back.path, path)), path)

  await rewind(back, back.kept)
  for (const [path, text] of Object.entries(ignored)) assert.is(read(back.path, path), text)
  assert.not(readdirSync(back.path).includes('.baton-set-aside'))
})

test("a later submodule's files are set aside too, and what the same rules ignore stays", async () => {
  const rules = { '.gitignore': 'a/**\nb/*\n/c\n*.o\n!kept.o\n', 'd/.gitignore': 'e/\n' }
  const ignored = { 'a/x/y': '', 'b/x/y': '', 'c/x': '', 'o/:x.o': '', 'd/e/f': '' }
  const start = await worktreeWith(ignored, makeRepo(rules))
  sh(start.path, `git -c protocol.file.allow=always submodule add ${makeRepo()} lib; ${COMMIT}`)
  const atLater = stateOf(start)
  const back = await rewind(start, null)
  assert.is(stateOf(back)[1], '')
  for (const path of Object.keys(ignored)) assert.ok(existsSync(join(back.path, path)), path)
  assert.equal(stateOf(await rewind(back, back.kept)), atLater)
  assert.is(read(back.path, 'lib/README.md'), '# Sample\n')
})

test('pushed commits stay on the branch, so the next push needs no force', async () => {
  const { first, second } = await twoTurns()
  const pushed = await push(second)
  const back = await rewind(second, first.snapshot, pushed)
  assert.equal(
    [git(back.path, 'rev-parse', 'HEAD'), await pathsIn(back)],
    [pushed, ['loose', 'one']],
  )
  assert.is(git(back.repo, 'rev-parse', `${await push(back, pushed)}^@`), pushed)
})

test('neither a push nor a merge undoes what the base brought to the pushed branch', async () => {
  const { first, atFirst, second } = await twoTurns()
  commit(first.repo, { theirs: 't' })
  const caughtUp = await turn(second, `${COMMIT}; git merge main`)
  const pushed = await push(caughtUp)
  const back = await rewind(caughtUp, first.snapshot, pushed)
  assert.equal(stateOf(back), atFirst)
  assert.is(await refusal(committing(back, pushed)), 'behind_push theirs')
  await merge(back)
  assert.equal(filesOf(back.repo), ['a.txt', 'loose', 'one', 'theirs'])

  sh(back.path, `${COMMIT}; git merge main`)
  const next = await push(back, pushed)
  assert.equal(
    [git(back.repo, 'merge-base', pushed, next), filesOf(back.repo, next)],
    [pushed, filesOf(back.repo)],
  )
})

test("a merge after a rewind past an earlier one takes back only the task's own changes", async () => {
  const { first, second } = await twoTurns()
  commit(first.repo, { theirs: 't', 'a.txt': 'changed on main' })
  const merged = await merge(await turn(second, `${COMMIT}; git merge main`))
  await merge(await rewind(merged, first.snapshot))
  assert.equal(filesOf(first.repo), ['a.txt', 'loose', 'one', 'theirs'])
  assert.is(read(first.repo, 'a.txt'), 'changed on main')
})

test('a rewind past a resolved conflict brings the conflict back', async () => {
  const own = await endTurn(await worktreeWith({ 'a.txt': 'ours\n' }))
  commit(own.repo, { 'a.txt': 'theirs\n', other: 'o' })
  const conflicted = await bringIn(own)
  const atConflict = stateOf(conflicted)
  const merged = await merge(await turn(conflicted, `echo both > a.txt; ${COMMIT}`))

  const inMerge = await rewind(merged, conflicted.snapshot)
  assert.equal([stateOf(inMerge), atConflict[1]], [atConflict, 'UU a.txt\nA  other'])
  const before = await rewind(inMerge, own.snapshot)
  assert.equal(stateOf(before), [`${own.base}\nrefs/heads/baton/work`, 'M a.txt'])
  assert.is(await refusal(preparing(before)), 'conflict a.txt')
  await merge(await turn(await rewind(before, null), 'echo n > new'))
  assert.equal([filesOf(own.repo), read(own.repo, 'a.txt')], [['a.txt', 'new', 'other'], 'both\n'])
})

test.run()
