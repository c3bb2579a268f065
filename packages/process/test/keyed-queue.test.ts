import { setImmediate as nextLoop } from 'node:timers/promises'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { keyedQueue } from '../src/index.js'

/** A queue whose key `a` is taken until `release` is called. */
const busyQueue = () => {
  const [queue, ran] = [keyedQueue(), []]
  let release
  const held = new Promise((resolve) => (release = resolve))
  void queue('a', () => held)
  const add = (key, name, signal) => queue(key, async () => ran.push(name), signal)
  return { queue, ran, release, add }
}

test('jobs with one key run in order, even after a failure, and other keys do not wait', async () => {
  const { queue, ran, release, add } = busyQueue()
  const failed = queue('a', () => Promise.reject(new Error('no'))).catch(({ message }) => message)
  const later = [add('a', 'second'), add('a', 'third')]
  await add('b', 'other')
  release()
  await Promise.all(later)
  assert.equal([await failed, ran], ['no', ['other', 'second', 'third']])
})

test('a waiting job that is aborted rejects at once, never runs, and lets no job in early', async () => {
  const { ran, release, add } = busyQueue()
  const stop = new AbortController()
  const aborted = add('a', 'aborted', stop.signal).catch((reason) => reason)
  const next = add('a', 'next')
  stop.abort('why')
  assert.is(await aborted, 'why')
  await nextLoop()
  assert.equal(ran, [])
  release()
  await next
  assert.equal(ran, ['next'])
})

test('a job that has begun gives its own result after an abort', async () => {
  const stop = new AbortController()
  const job = async () => {
    stop.abort()
    return nextLoop('done')
  }
  assert.is(await keyedQueue()('a', job, stop.signal), 'done')
})

test.run()
