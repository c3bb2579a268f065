// How every store must keep and rebuild its projections.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { foldTask, toSummary } from '@baton/domain'
import * as assert from 'uvu/assert'
import { at, busyRecord, counted, create, created, ids, record, said } from './samples.js'
import { message, rewindTo, rewrite, story, turn, undoRewind } from '@baton/testkit/story'

const killedRebuild = fileURLToPath(new URL('killed-rebuild.ts', import.meta.url))

/** Enough for several batches. */
const MANY = Array.from({ length: 300 }, (_, index) => `t${1000 + index}`)

const find = async (store, filter) => ids(await store.listTasks({ limit: 999, ...filter }))
/** The rows that no rebuild has reached have the status 'old'. */
const oldRows = (store) => find(store, { statuses: ['old'] })

/** A `place` is a path or a URL. `query` runs SQL there, and `format1` is the SQL that makes a format 1 store. */
export const projectionSuite = (test, { newDatabase, open, query, format1, readFormat }) => {
  /** A closed store with these tasks, whose projections are of another version. */
  const outdatedStore = async (taskIds, fill = async () => {}) => {
    const place = await newDatabase()
    const store = await open(place)
    await Promise.all(taskIds.map((id) => create(store, id)))
    await fill(store)
    await store.rebuildProjections()
    await store.close()
    await query(
      place,
      `UPDATE baton.projections SET version = 0;
      UPDATE baton.board SET status = 'old'; UPDATE baton.search SET text = 'old'`,
    )
    return place
  }

  test('old rows answer until a rebuild replaces them, and the order of the board stays', async () => {
    const store = await open(await outdatedStore(['c', 'a', 'b']))
    assert.equal(await oldRows(store), ['b', 'a', 'c'])
    await store.rebuildProjections()
    assert.equal(
      [await oldRows(store), await find(store, { words: ['old'] }), await find(store)],
      [[], [], ['b', 'a', 'c']],
    )
  })

  test('only a projection whose version differs is rebuilt', async () => {
    const place = await outdatedStore(['a'])
    await (await open(place)).rebuildProjections()
    await query(
      place,
      `UPDATE baton.board SET status = 'old'; UPDATE baton.search SET text = 'old';
      UPDATE baton.projections SET version = 99 WHERE name = 'search'`,
    )
    const store = await open(place)
    await store.rebuildProjections()
    assert.equal([await oldRows(store), await find(store, { words: ['old'] })], [['a'], []])
  })

  test('a store that is only opened and written to, as the library does, rebuilds nothing', async () => {
    const place = await outdatedStore(['a'])
    const store = await open(place)
    for (let seq = 1; seq <= 200; seq++)
      await store.append({ streamId: 'run', entries: [counted(seq)] })
    assert.equal(await oldRows(store), ['a'])
  })

  test('a new projection gets its table, and a new version its column, with no migration', async () => {
    const place = await outdatedStore([], (store) => create(store, 'a', 'Find me'))
    await query(
      place,
      `DROP TABLE baton.search; DELETE FROM baton.projections WHERE name = 'search';
      ALTER TABLE baton.board DROP COLUMN status`,
    )
    const store = await open(place)
    await create(store, 'b', 'Find me too')
    await store.rebuildProjections()
    assert.equal(await find(store, { words: ['find'], statuses: ['pending'] }), ['b', 'a'])
  })

  test('a chat is found by the words that the undo of a rewind has brought back', async () => {
    const store = await open(await outdatedStore([]))
    const asChat = rewrite(([first]) => [{ ...first, fact: { ...first.fact, isChat: true } }])
    const rewound = story(
      asChat,
      message('Heron'),
      turn('A'),
      rewindTo(0),
      message('Otter'),
      turn('B'),
    )
    await record(store, rewound.entries)
    await record(store, story(() => rewound, undoRewind).entries, rewound.entries.length)
    assert.equal(await find(store, { words: ['heron'] }), ['t'])
  })

  test('tasks that change or are deleted during a rebuild stay so', async () => {
    const store = await open(await outdatedStore(MANY))
    const described = { seq: 2, at, fact: { type: 'TaskDescribed', description: 'Changed' } }
    const rebuilt = store.rebuildProjections()
    for (const [index, id] of MANY.entries())
      await (index % 2 ? store.deleteStream(id, 1) : record(store, [created(id), described], 1))
    await rebuilt
    const kept = MANY.filter((_, index) => index % 2 === 0).reverse()
    const { items } = await store.listTasks({ limit: 999 })
    assert.equal(
      items.map(({ id, seq }) => [id, seq]),
      kept.map((id) => [id, 2]),
    )
    assert.equal(await find(store, { words: ['changed'] }), kept)
  })

  test('a rebuild that is killed half way is finished by the next', async () => {
    const place = await outdatedStore(MANY)
    const child = spawn(process.execPath, [...process.execArgv, killedRebuild, place], {
      stdio: 'inherit',
    })
    assert.equal(await once(child, 'exit'), [null, 'SIGKILL'])
    const store = await open(place)
    const left = (await oldRows(store)).length
    assert.ok(left > 0 && left < MANY.length, `${left} rows were left`)
    await store.rebuildProjections()
    assert.equal([await oldRows(store), (await find(store)).length], [[], MANY.length])
  })

  test('closing ends a rebuild without an error, and leaves the rest for the next', async () => {
    const place = await outdatedStore(MANY)
    const store = await open(place)
    const rebuilt = store.rebuildProjections()
    while ((await oldRows(store)).length === MANY.length) await new Promise(setImmediate)
    await Promise.all([store.close(), rebuilt])
    assert.not.equal(await oldRows(await open(place)), [])
  })

  test('two servers rebuild one store together', async () => {
    const place = await outdatedStore(MANY)
    const stores = await Promise.all([open(place), open(place)])
    await Promise.all(stores.map((store) => store.rebuildProjections()))
    assert.equal([await oldRows(stores[0]), (await find(stores[1])).length], [[], MANY.length])
  })

  test('a rebuild names a damaged task and goes on, and passes over a stream that is no task', async () => {
    const place = await outdatedStore(['a', 'd'], async (store) => {
      await record(store, [created('b'), said(2)])
      await store.append({ streamId: 'counter', entries: [counted(1)] })
    })
    await query(place, `UPDATE baton.log SET body = '{"type":' WHERE task_id = 'b' AND seq = 2`)
    const store = await open(place)
    const error = await store.rebuildProjections().catch((it) => it)
    assert.match(error.message, /^The task b was not rebuilt\. The store holds a damaged row.*$/)
    assert.equal([await oldRows(store), await find(store)], [['b'], ['b', 'd', 'a']])
  })

  test('with an emptied board, tasks exist and are busy from the first moment', async () => {
    const place = await outdatedStore(MANY, (store) => record(store, busyRecord('working')))
    await (await open(place)).rebuildProjections()
    await query(place, 'DELETE FROM baton.board; DELETE FROM baton.search')
    const store = await open(place)
    assert.equal(
      [
        (await store.readSummary('t1001')).id,
        await store.readSummary('x'),
        await store.busyTasks(),
      ],
      ['t1001', null, ['working']],
    )
    await store.rebuildProjections()
    assert.equal(await find(store, { words: ['work'] }), ['working'])
  })

  test('a format 1 store becomes format 2, answers at once, and has its board rebuilt', async () => {
    const place = await newDatabase()
    const entries = busyRecord('a')
    const summary = toSummary(foldTask(entries))
    const json = (value) => `'${JSON.stringify(value).replaceAll("'", "''")}'`
    const facts = entries.map(
      ({ seq, at, fact }) => `(${seq}, 'a', 'fact', '${at}', ${seq}, ${json(fact)})`,
    )
    // The stored summary lacks a field, as one from an earlier release may.
    await query(
      place,
      `${format1};
      INSERT INTO baton.log (position, task_id, kind, at, seq, body) VALUES ${facts};
      INSERT INTO baton.board VALUES ('a', 1, 'old', 'working', true, ${json({ ...summary, usage: undefined })});
      INSERT INTO baton.search VALUES ('a', 'a')`,
    )
    const store = await open(place)
    assert.equal(
      [await readFormat(place), await store.busyTasks(), await store.readSummary('a')],
      [2, ['a'], summary],
    )
    assert.equal((await store.listTasks({ limit: 9, statuses: ['old'] })).items, [summary])
    await store.rebuildProjections()
    const [row] = await query(place, 'SELECT summary FROM baton.board')
    assert.equal(JSON.parse(row.summary), summary)
  })
}
