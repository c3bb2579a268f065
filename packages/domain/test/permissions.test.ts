import {
  answer,
  ask,
  cancel,
  crash,
  decides,
  end,
  exportAndImport,
  finish,
  forkAt,
  message,
  plan,
  resume,
  start,
  steps,
  story,
  wants,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

test('a permission is asked unless it was allowed for the task, or the user chose unattended', () => {
  const lead = start('lead')
  assert.is(story(lead, wants('ls'), decides('once'), wants('ls', 'q')).status, 'permission')
  assert.is(story(lead, wants('ls'), decides('task'), wants('ls', 'q')).status, 'active')
  assert.is(story(lead, wants('ls'), decides('task'), wants('ls; rm x', 'q')).status, 'permission')
  assert.equal(
    story(start('lead', { unattended: true }), wants('ls')).told('permission_decided', 'by'),
    ['unattended mode'],
  )
  assert.equal(story(plan, wants('ls')).told('permission_decided', 'decision'), ['deny'])
  assert.is(
    story(start('lead', { unattended: true }), finish(), start('lead'), wants('ls')).status,
    'permission',
  )
})

test('a reason that the program could not be told goes with the next turn', () => {
  const ended = end('', { type: 'finished', unsaid: 'Not on a Friday' })
  assert.match(story(start('lead'), ended).chain[0].followUps[0].input, /Not on a Friday$/)
  assert.match(
    story(start('lead'), ask('?'), ended, answer('!')).chain[0].followUps[0].input,
    'Not on a Friday',
  )
})

test('a restart voids an open prompt and continues the turn', () => {
  const { refusal, status, chain } = story(
    start('lead'),
    wants('ls'),
    message('Hm'),
    crash,
    decides('once'),
  )
  assert.equal(
    [refusal.kind, status, chain[0].followUps[0].reason],
    ['conflict', 'active', 'restart'],
  )
})

test('the task waits until every open permission is decided, and each is decided once', () => {
  const one = steps(start('lead'), wants('a', 'p'), wants('b', 'q'), decides('once', 'p'))
  assert.equal([story(one).task.status.permissionId, story(one).task.permissions.length], ['q', 1])
  assert.is(story(one, decides('deny', 'p')).refusal.kind, 'conflict')
  assert.is(story(one, decides('deny', 'q')).status, 'active')
})

test('a cancel closes the open permissions, and the turn can ask for no more', () => {
  const cancelled = steps(start('lead'), wants('ls'), cancel)
  assert.equal(story(cancelled).task.permissions, [])
  assert.is(story(cancelled, decides('once')).refusal.kind, 'conflict')
  assert.is(story(cancelled, wants('ls', 'q')).refusal.kind, 'conflict')
})

test('what was allowed for the task holds in a fork, and not after an import', () => {
  const allowed = steps(start('lead'), wants('ls'), decides('task'), end(), message('More'))
  const asksAgain = (...all) => story(allowed, ...all, wants('ls', 'q')).status
  assert.is(asksAgain(forkAt(1)), 'active')
  assert.is(asksAgain(exportAndImport(), resume()), 'permission')
  assert.is(asksAgain(exportAndImport(), forkAt(1)), 'permission')
})

test('a fork is not unattended once its source has been changed to ask', () => {
  const unattended = start('lead', { unattended: true })
  assert.is(story(unattended, finish(), forkAt(0), wants('ls')).status, 'active')
  const changed = steps(unattended, finish(), start('lead'), finish())
  assert.is(story(changed, forkAt(0), wants('ls')).status, 'permission')
})

test.run()
