import { git, makeRepo } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import { commit, diffOf, endTurn, sh, signal, value, worktreeWith } from './fixtures.js'

const lines = [...'123456789'].map((digit) => `line ${digit}\n`).join('')
const set = (line, text, file = 'a.txt') => `sed -i '${line}s/.*/${text}/' ${file}`

/** Runs scripts by the agent and by the user in turn. Gives the handoff's diff request. */
const play = async (scripts, prepare = () => {}) => {
  let work = await endTurn(await worktreeWith({}, makeRepo({ 'a.txt': lines, 'b.txt': lines })))
  prepare(work)
  const [from, without] = [work.snapshot, []]
  for (const [index, script] of scripts.entries()) {
    const before = work.snapshot
    sh(work.path, script)
    work = await endTurn(work)
    if (index % 2 === 1) without.push({ from: before, to: work.snapshot })
  }
  return { work, request: { from, to: work.snapshot, without } }
}

const changedLines = async ({ work, request }) =>
  (await diffOf(work, request)).files.map(({ path, patch }) =>
    [path, ...(patch.match(/^[+-](?![+-]).*/gm) ?? [])].join(' '),
  )

test("a handoff's diff and summary lack the hand edits, and store nothing", async () => {
  const played = await play([
    set(1, 'agent'),
    `${set(5, 'user')}; echo n > new`,
    set(9, 'agent'),
    'rm b.txt',
  ])
  const { work, request } = played
  const objects = git(work.repo, 'count-objects')
  assert.equal(await changedLines(played), ['a.txt -line 1 +agent -line 9 +agent'])
  const summary = await value(
    Git.summarizeChanges(work, request.from, request.to, signal, request.without),
  )
  assert.equal([summary.count, summary.additions, summary.deletions], [1, 2, 2])
  assert.is((await diffOf(work, request)).tree, git(work.repo, 'rev-parse', `${request.to}^{tree}`))
  assert.is(git(work.repo, 'count-objects'), objects)
})

test('where the user and the agent change the same line, each file shows what the agent did', async () => {
  const byUser = `${set(1, 'user')}; ${set(1, 'user', 'b.txt')}`
  assert.equal(await changedLines(await play([set(1, 'first'), byUser, set(1, 'last', 'b.txt')])), [
    'a.txt -line 1 +first',
    'b.txt -user +last',
  ])
})

test("a line that went from agent to user to agent shows as the agent's", async () => {
  const played = await play([set(1, 'first'), `${set(1, 'user')}; rm b.txt`, set(1, 'last')])
  assert.equal(await changedLines(played), ['a.txt -line 1 +last'])
})

test('a file that the user renamed and the agent then edited is not shown as deleted', async () => {
  const played = await play([
    'true',
    `mv a.txt c.txt; ${set(1, 'user', 'c.txt')}`,
    set(1, 'agent', 'c.txt'),
  ])
  assert.equal(await changedLines(played), ['c.txt -user +agent'])
})

test('a merge of the base by hand is not shown, in either direction', async () => {
  const played = await play(
    [set(1, 'agent'), 'git merge main; echo n > new', set(9, 'agent')],
    ({ repo }) => commit(repo, { 'b.txt': 'theirs\n' }),
  )
  assert.equal(await changedLines(played), ['a.txt -line 1 +agent -line 9 +agent'])
})

test('the changed files are named, in a submodule too, and a commit alone changes none', async () => {
  const repo = makeRepo({ 'a.txt': 'a' })
  const library = makeRepo({ 'x.txt': 'x', 'y.txt': 'y' })
  sh(repo, `git -c protocol.file.allow=always submodule add ${library} lib; git commit -m Lib`)
  let work = await endTurn(await worktreeWith({}, repo))
  const changedBy = async (script) => {
    const from = work.snapshot
    sh(work.path, script)
    work = await endTurn(work)
    return [
      work.snapshot === from,
      await value(Git.changedFiles(work, from, work.snapshot, signal)),
    ]
  }
  assert.equal(await changedBy('touch a.txt'), [true, []])
  assert.equal(await changedBy("mv a.txt 'b é.txt'"), [false, ['a.txt', 'b é.txt']])
  assert.equal(await changedBy('git add -A; git commit -m Mine'), [false, []])
  assert.equal(await changedBy('echo more >> lib/x.txt'), [false, ['lib/x.txt']])
})

test('files are listed from the folder while it is up to date, and else from the commit', async () => {
  const repo = makeRepo({ '.gitignore': '*.log', 'gone.txt': 'g', 'src/a é.ts': 'a' })
  const attachments = { '.baton-attachments/.gitignore': '*\n', '.baton-attachments/files/p': 'p' }
  const worktree = await worktreeWith({ 'new.txt': 'n', 'run.log': 'l', ...attachments }, repo)
  sh(worktree.path, 'rm gone.txt')
  const list = (it) => value(Git.listFiles({ repo, worktree: it, commit: worktree.base }, signal))
  assert.equal(await list(worktree), ['.gitignore', 'new.txt', 'src/a é.ts'])
  for (const other of [null, { ...worktree, snapshot: 'f'.repeat(40) }])
    assert.equal(await list(other), ['.gitignore', 'gone.txt', 'src/a é.ts'])
})

test.run()
