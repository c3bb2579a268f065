// The one part of a cluster that more machines do not speed up: the lock on PostgreSQL's log.
import assert from 'node:assert/strict'
import { afterTest, cleanUp } from '@baton/testkit/server'
import { openPostgresStore } from '@baton/store/postgres'
import { startPostgres } from '@baton/testkit/services'
import { create, line } from '../../packages/store/test/samples.ts'
import { interleaved, row, timed } from './measure.mjs'

const TURNS = 10_000
const STORES = 8

const postgres = await startPostgres()
afterTest(postgres.close)
const url = await postgres.newDatabase()
const stores = await Promise.all(
  Array.from({ length: STORES }, () => openPostgresStore(url, console.error)),
)
afterTest(() => Promise.all(stores.map((it) => it.close())))
const ids = Array.from({ length: TURNS }, (_, at) => `task-${at}`)
await Promise.all(ids.map((id) => create(stores[0], id)))
let number = 0
const through = (count) => async () => {
  const before = await stores[0].lastPosition()
  number += 1
  const send = (taskId, at) =>
    stores[at % count].append({
      streamId: taskId,
      entries: [],
      activity: [line(taskId, 'x'.repeat(200))],
      batch: { sender: taskId, number, seq: 1 },
    })
  const time = await timed(() => Promise.all(ids.map(send)))
  assert.equal(await stores[0].lastPosition(), before + TURNS)
  return time
}
const { one, many } = await interleaved({ one: through(1), many: through(STORES) })
row(`A line from each of 10,000 turns, through ${STORES} writers`, many.ms, {
  beside: 'through one',
  theirs: one.ms,
})
await cleanUp()
