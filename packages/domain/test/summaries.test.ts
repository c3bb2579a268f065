import {
  begin,
  commit,
  crash,
  end,
  exportAndImport,
  finish,
  forkAt,
  message,
  report,
  rewindTo,
  runAgent,
  openParallel,
  recordWorktree,
  send,
  start,
  startWorkflow,
  rewrite,
  steps,
  story,
  turn,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const rename = (title) => send({ type: 'Rename', title })
const describedAs = (description) =>
  rewrite(([created]) => [{ ...created, fact: { ...created.fact, description } }])
const titleAfter = (...all) => story(...all).task.title

test('a title is the first line of the description, cut at a word', () => {
  assert.is(titleAfter(describedAs('\n Fix the form \nIt is slow')), 'Fix the form')
  assert.is(titleAfter(describedAs('Mending, '.repeat(20))), `${'Mending, '.repeat(7)}Mending…`)
  assert.is(titleAfter(describedAs(`See ${'x'.repeat(100)}`)).length, 72)
})

test('a title can be changed and cleared, and a fork and an export keep it', () => {
  const renamed = steps(start('lead'), finish(), rename(' Login '))
  assert.equal(
    [titleAfter(renamed), titleAfter(renamed, forkAt(0)), titleAfter(renamed, exportAndImport())],
    ['Login', 'Login', 'Login'],
  )
  assert.equal(
    [titleAfter(renamed, rename(undefined)), titleAfter(renamed, rename(null))],
    ['Login', 'The task'],
  )
  for (const wrong of ['Two\nlines', 'x'.repeat(201)])
    assert.is(story(rename(wrong)).refusal.kind, 'malformed')
})

test('what was last said is the start of a reply or else of a report, and a rewind takes it back', () => {
  const said = (...all) => story(start('lead'), ...all).task.lastSaid
  assert.is(said(begin), null)
  assert.is(said(end('It works.\n\n```js\nrun()\n```\nTry it.')), 'It works. Try it.')
  assert.is(said(report('blocked'), end('```json\n{}\n```')), 'It is blocked')
  assert.is(said(end('x'.repeat(999))).length, 200)
  assert.is(said(turn('One'), message('More'), turn('Two'), rewindTo(1)), 'One')
})

test("the diff's size follows the task's own worktree, and is null where it was not measured", () => {
  const size = (count) => ({ count, additions: count, deletions: 0 })
  const changes = (count) => turn('Done', { files: commit(count), diffSize: size(count) })
  const sizeAfter = (...all) => story(...all).task.diffSize
  const twice = steps(start('lead'), changes(1), message('More'), changes(2))
  assert.equal(sizeAfter(twice), size(2))
  assert.equal(sizeAfter(twice, forkAt(1, { diffSize: size(1) })), size(1))
  assert.is(sizeAfter(twice, message('More'), crash), null)
  const apart = steps(
    startWorkflow(),
    runAgent('a'),
    changes(1),
    openParallel('p'),
    runAgent('b', 'p'),
    turn('Done'),
  )
  assert.equal(sizeAfter(apart), size(1))
  const merged = {
    type: 'SideMerged',
    side: 'p',
    snapshot: commit(3),
    conflicts: [],
    diffSize: size(3),
  }
  assert.equal(sizeAfter(apart, recordWorktree(merged)), size(3))
})

test('a handoff whose latest changes could not be read does not say that it has none', () => {
  const changed = { count: 0, additions: 0, deletions: 0, files: [] }
  const first = turn('One', { changed, during: [message('More')] })
  assert.is(story(start('lead'), first, turn('Two')).chain[0].changed, null)
})

test.run()
