import { attach, end, keepsSession, message, send, start, story } from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const detach = (filename) => send({ type: 'Detach', filename })

test('an attachment is listed with its path in the worktree, until it is removed', () => {
  assert.equal(story(attach('a.png')).task.attachments, [
    { filename: 'a.png', size: 3, path: '.baton-attachments/files/a.png' },
  ])
  assert.equal(story(attach('a.png'), detach('a.png')).task.attachments, [])
  assert.is(story(detach('a.png')).refusal.kind, 'not_found')
})

test('a name must be plain, at most 255 bytes long, and differ from the others by more than case', () => {
  for (const name of ['a/b', 'a\\b', '.', '..', 'a\nb', 'é'.repeat(128)])
    assert.is(story(attach(name)).refusal.kind, 'malformed', name)
  assert.is(story(attach('x'.repeat(255))).refusal, null)
  assert.is(story(attach('a.png'), attach('A.PNG')).refusal.kind, 'conflict')
})

test('an agent is told of the attachments at its start, and of a later one only once', () => {
  const { chain } = story(
    attach('first.txt'),
    start('lead'),
    keepsSession,
    end('Hello'),
    attach('later.txt'),
    message('Look'),
    end('Seen'),
    message('Thanks'),
  )
  assert.equal(
    chain.map(({ input }) => input.match(/\w+\.txt/g)),
    [['first.txt'], ['later.txt'], null],
  )
})

test.run()
