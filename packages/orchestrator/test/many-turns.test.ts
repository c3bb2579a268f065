import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder } from '@baton/testkit/scratch'
import { openSqliteStore } from '../../store/src/index.js'
import { takeBatches, turnsToStop } from '../src/remote/many-turns.js'
import { createTasks } from '../src/runtime/tasks.js'
import { turnToken } from '../src/runtime/turn-token.js'
import { begin, crash, start, story } from '@baton/testkit/story'

const now = () => new Date().toISOString()

/** A server on a store that others write to, with a running turn in each of the tasks. */
const serverWith = async (ids, takeIn = async () => {}) => {
  const store = { ...openSqliteStore(join(tempFolder(), 'db')).right, cluster: {} }
  const {
    entries: [first, ...rest],
    state,
  } = story(start('lead'), begin)
  for (const id of ids)
    await store.append({
      streamId: id,
      entries: [{ ...first, fact: { ...first.fact, id } }, ...rest],
    })
  const tasks = createTasks(store, { localise: (it) => it, takeIn }, now, assert.unreachable)
  return { store, tasks, now, secret: 's', seq: state.seq }
}

const tokenOf = (id) => turnToken('s', id, { handoffIndex: 0, attempt: 1 })
const batch = (id, number = 1) => ({
  token: tokenOf(id),
  number,
  events: [{ type: 'text', content: `${id} ${number}`, handoffIndex: 0 }],
})
const stored = async ({ store }) =>
  (await store.readLog({ after: 0 })).rows.flatMap(({ event }) => event?.content ?? [])

test('a task that is slow to load holds up no other turn, and its batch is asked for again', async () => {
  let finishClone
  const cloned = new Promise((resolve) => (finishClone = resolve))
  const server = await serverWith(['slow', 'quick'], async ({ id }) => id === 'slow' && cloned)
  assert.equal(
    await Promise.all([
      takeBatches(server, [batch('slow'), batch('quick')]),
      turnsToStop(server, ['slow', 'quick', 'unknown'].map(tokenOf)),
    ]),
    [[tokenOf('slow')], [tokenOf('unknown')]],
  )
  finishClone()
  assert.equal(
    [await takeBatches(server, [batch('slow')]), await stored(server)],
    [[], ['quick 1', 'slow 1']],
  )
})

test('activity is dropped once another server has ended its turn or deleted its task', async () => {
  const server = await serverWith(['ended', 'deleted'])
  await takeBatches(server, [batch('ended'), batch('deleted')])
  await server.store.append({
    streamId: 'ended',
    entries: story(start('lead'), begin, crash).entries.slice(server.seq),
  })
  await server.store.deleteStream('deleted', server.seq)
  await server.tasks.catchUp('deleted', 'deleted')
  assert.equal(
    [await takeBatches(server, [batch('ended', 2), batch('deleted', 2)]), await stored(server)],
    [[], ['ended 1']],
  )
})

test.run()
