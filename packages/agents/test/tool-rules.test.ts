import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { rulesForbidPath } from '../src/permissions/matcher.js'

const assertGlob = (glob, matching, others) => {
  const covered = [...matching, ...others].filter((path) =>
    rulesForbidPath([`Edit(${glob})`], 'Edit', [path]),
  )
  assert.equal(covered, matching, glob)
}

test('a pattern with no slash matches at any depth, in any case, even outside the worktree', () => {
  assertGlob('.env', ['.env', 'a/.ENV', '../other/.env'], ['.envrc', 'a.env', 'xenv'])
  assertGlob('*.pem', ['a.pem', 'a/b/.c.pem'], ['a.pem.txt'])
})

test('a pattern with a slash is matched from the root of the worktree', () => {
  for (const glob of ['a/b', './a/b', '/a/b']) assertGlob(glob, ['a/b', 'a/b/c'], ['x/a/b', 'a/bc'])
})

test('a folder covers itself and all that it holds', () => {
  for (const glob of ['keys', 'keys/'])
    assertGlob(glob, ['keys', 'keys/a', 'x/keys/a/b'], ['keys2'])
})

test('one star stays within a name, and two cross folders', () => {
  assertGlob('src/*.ts', ['src/a.ts'], ['src/a/b.ts'])
  assertGlob('src/**/*.ts', ['src/a.ts', 'src/a/b/c.ts'], ['a.ts'])
  assertGlob('src/**.pem', ['src/a.pem', 'src/a/b.pem'], ['a.pem'])
})

test('every other character stands for itself', () => {
  assertGlob('app/[id]/**', ['app/[id]/page.ts'], ['app/i/page.ts'])
  assertGlob('a?.txt', ['a?.txt'], ['ab.txt'])
  assertGlob('*.{a,b}', ['x.{a,b}'], ['x.a'])
  assertGlob('#notes', ['#notes'], ['notes'])
  assertGlob('!keep', ['!keep'], ['keep', 'other'])
})

test('a rule for any editing tool covers edits, and one for Read covers reading', () => {
  const covers = (rule) => ['Edit', 'Read'].filter((it) => rulesForbidPath([rule], it, ['a']))
  assert.equal(['Write(a)', 'Read(a)', 'Edit'].map(covers), [['Edit'], ['Read'], []])
})

test.run()
