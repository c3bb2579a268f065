import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import * as assert from 'uvu/assert'
import { until } from '@baton/testkit/scratch'
import { afterTest, serverSuite } from '@baton/testkit/server'
import { openPostgresStore } from '../src/postgres/postgres-store.js'
import { connectTo, startPostgres } from '@baton/testkit/services'
import { migrations } from '../src/postgres/migrations.js'
import { createHash, randomBytes } from 'node:crypto'
import { projectionSuite } from './projection-suite.js'
import { busyRecord, create, created, line, record } from './samples.js'
import { storeSuite } from './store-suite.js'

const test = serverSuite('the PostgreSQL store')

let postgres
test.before(async () => void (postgres = await startPostgres()))
test.after(() => postgres.close())

const open = async (url) => {
  const store = await openPostgresStore(url ?? (await postgres.newDatabase()), () => {})
  afterTest(store.close)
  return store
}

const query = async (url, text) => {
  const client = await connectTo(url)
  return (await client.query(text).finally(() => client.end())).rows
}

storeSuite(test, open)
projectionSuite(test, {
  newDatabase: () => postgres.newDatabase(),
  open,
  query,
  format1: `CREATE SCHEMA baton; CREATE TABLE baton.format AS SELECT 1 AS version; ${migrations[0]}`,
  readFormat: async (url) => (await query(url, 'SELECT version FROM baton.format'))[0].version,
})

test('a slow transaction cannot commit behind a position that a reader has passed', async () => {
  const url = await postgres.newDatabase()
  const [slow, quick] = await Promise.all([open(url), open(url)])
  const blocker = await connectTo(url)
  afterTest(() => blocker.end())
  // The first write has its position, and then waits here, while the second tries to pass it.
  await blocker.query('BEGIN; LOCK baton.board IN EXCLUSIVE MODE')
  const waiting = async (count) =>
    (await blocker.query('SELECT FROM pg_locks WHERE NOT granted')).rowCount === count
  const first = create(slow, 'a')
  await until(() => waiting(1))
  const second = quick.appendActivity([line('b', 'later')])
  await until(async () => (await waiting(2)) || (await quick.lastPosition()) > 0)
  const early = await quick.readLog({ after: 0 })
  await blocker.query('COMMIT')
  await Promise.all([first, second])
  assert.equal(
    [...early.rows, ...(await quick.readLog({ after: early.reached })).rows].map(
      ({ taskId }) => taskId,
    ),
    ['a', 'b'],
  )
})

test('a commit whose answer is lost is stored once, and reported as stored', async () => {
  let cuts = false
  const proxy = createServer((near) => {
    const far = connect(postgres.port, '127.0.0.1')
    near.on('data', (bytes) => {
      if (cuts && bytes.includes('COMMIT')) {
        cuts = false
        far
          .unpipe(near)
          .once('data', () => near.destroy())
          .resume()
      }
      far.write(bytes)
    })
    far.pipe(near)
    for (const socket of [near, far])
      socket.on('error', () => {}).on('close', () => [near, far].forEach((it) => it.destroy()))
  }).listen(0, '127.0.0.1')
  await once(proxy, 'listening')
  afterTest(() => proxy.close())
  const store = await open(
    (await postgres.newDatabase()).replace(`:${postgres.port}`, `:${proxy.address().port}`),
  )
  cuts = true
  assert.is(
    await store.append({ streamId: 'a', entries: [created('a')], activity: [line('a', 'once')] }),
    'appended',
  )
  assert.equal([cuts, (await store.readLog({ after: 0 })).rows.length], [false, 2])
})

test('a pack comes back whole, however many pieces it is read in', async () => {
  const { cluster } = await open()
  const pack = randomBytes(17_000_000)
  await cluster.writePack('c', pack)
  assert.equal(
    [pack.equals(await cluster.readPack('c')), await cluster.readPack('other')],
    [true, null],
  )
})

test('the first heartbeat finds a busy task that the board had lost', async () => {
  const url = await postgres.newDatabase()
  await record(await open(url), busyRecord('a'))
  await query(url, 'DELETE FROM baton.board')
  assert.equal((await (await open(url)).cluster.heartbeat()).orphans, ['a'])
})

test('a released migration stays as it is', () => {
  const hashes = migrations.map((sql) =>
    createHash('sha256').update(sql).digest('hex').slice(0, 16),
  )
  assert.equal(hashes.slice(0, 1), ['de7c3e0bb70dfe2d'])
})

test('a database from a newer version is refused untouched', async () => {
  const url = await postgres.newDatabase()
  await open(url)
  await query(url, 'UPDATE baton.format SET version = 99; DELETE FROM baton.projections')
  assert.match((await open(url).catch((error) => error)).message, 'A newer Baton wrote')
  assert.equal(
    [await query(url, 'TABLE baton.format'), await query(url, 'TABLE baton.projections')],
    [[{ version: 99 }], []],
  )
})

test.run()
