import { join } from 'node:path'
import { foldTask } from '@baton/domain'
import { createTasks } from '@baton/orchestrator'
import { tempFolder } from '@baton/testkit/scratch'
import { begin, crash, start, story } from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { turnToken } from '../../orchestrator/src/features/handoffs/turn-token.js'
import { openSqliteStore } from '../../store/src/index.js'
import { storeBatch, takeHeartbeat } from '../src/server/worker-requests.js'

/** A server on a store that others write to, with a running turn in each of the tasks. */
const serverWith = async (ids) => {
  const store = { ...openSqliteStore(join(tempFolder(), 'db')).right, cluster: {} }
  const {
    entries: [first, ...rest],
    state,
  } = story(start('lead'), begin)
  for (const id of ids) {
    const entries = [{ ...first, fact: { ...first.fact, id } }, ...rest]
    await store.append({ streamId: id, entries, task: foldTask(entries) })
  }
  const ports = { store, tasks: createTasks({ store }), server: { token: 's', version: '1' } }
  return { ...ports, seq: state.seq }
}

const tokenOf = (id) => turnToken('s', id, { handoffIndex: 0, attempt: 1 })
const send = (server, number, ...ids) =>
  Promise.all(
    ids.map((id) => {
      const events = [{ type: 'text', content: `${id} ${number}`, handoffIndex: 0 }]
      return storeBatch(server, { token: tokenOf(id), number, events })()
    }),
  )
const stored = async ({ store }) =>
  (await store.readLog({ after: 0 })).rows.flatMap(({ event }) => event?.content ?? [])

test('a batch that is sent again is stored once', async () => {
  const server = await serverWith(['a'])
  for (const number of [1, 1, 2]) await send(server, number, 'a')
  assert.equal(await stored(server), ['a 1', 'a 2'])
})

test('activity is dropped once another server has ended its turn or deleted its task', async () => {
  const server = await serverWith(['ended', 'deleted'])
  await send(server, 1, 'ended', 'deleted')
  await server.store.append({
    streamId: 'ended',
    entries: story(start('lead'), begin, crash).entries.slice(server.seq),
  })
  await server.store.deleteStream('deleted', server.seq)
  assert.ok((await send(server, 2, 'ended', 'deleted')).every(E.isRight))
  assert.equal(await stored(server), ['ended 1'])
})

test('a heartbeat tells a worker to stop only the turns that are not running', async () => {
  const server = await serverWith(['running'])
  const turns = ['running', 'unknown'].map((id) => ({ token: tokenOf(id), afterSeq: 0 }))
  const heartbeat = { name: 'w', version: '1', namespace: 'n', leaving: true, turns }
  const queue = { namespace: 'n' }
  const { right: inboxes } = await takeHeartbeat({ ports: server, queue }, heartbeat)()
  assert.equal(inboxes, [{ token: tokenOf('unknown'), messages: [{ type: 'stop', seq: 0 }] }])
})

test.run()
