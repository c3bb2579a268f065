import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { initialState, noBudget, toSummary } from '@baton/shared/internal'
import Sqlite from 'better-sqlite3'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder } from '../../agents/test/support/scratch.js'
import { openSqliteStore } from '../src/index.js'

const at = '2030-01-01T00:00:00.000Z'
const newPath = () => join(tempFolder(), 'baton.db')
const open = (path = newPath()) => openSqliteStore(path).right

const create = async (store, id, description = id) => {
  const entry = {
    seq: 1,
    at,
    fact: {
      type: 'TaskCreated',
      id,
      description,
      repo: '/r',
      budget: noBudget,
      defaultAgent: null,
      isChat: false,
      baseBranch: null,
    },
  }
  const summary = toSummary(initialState(entry))
  await store.append({ taskId: id, summary, entries: [entry] })
  return summary
}

const said = (seq, text = 'hi') => ({
  seq,
  at,
  fact: { type: 'MessageSent', text, blocked: false },
})
const line = (taskId, content, handoffIndex = 0) => ({
  taskId,
  type: 'text',
  content,
  timestamp: at,
  handoffIndex,
  phaseIndex: null,
})
const ids = (page) => page.items.map(({ id }) => id)

test('of two appends that expect the same place, the second conflicts and writes nothing', async () => {
  const store = open()
  const summary = await create(store, 'a')
  assert.is(
    await store.append({ taskId: 'a', summary, entries: [said(2, 'nul \0, half \ud800')] }),
    'appended',
  )
  assert.is(await store.append({ taskId: 'a', summary, entries: [said(2), said(3)] }), 'conflict')
  assert.equal(await store.readFacts('a', 1), [said(2, 'nul \0, half \ud800')])
})

test('a commit that fails part way leaves nothing', async () => {
  const store = open()
  const summary = await create(store, 'a')
  const request = { key: 'k', fingerprint: 'f' }
  await store.append({ taskId: 'a', summary, entries: [], request })
  const error = await store
    .append({ taskId: 'a', summary, entries: [said(2)], request })
    .catch((it) => it)
  assert.instance(error, Error)
  assert.equal(await store.readFacts('a', 1), [])
})

test('the board pages by newest change, and searches words whatever their case', async () => {
  const store = open()
  const first = await create(store, 'a', 'Mend the CAFÉ sign, 100%')
  await create(store, 'b')
  await create(store, 'c')
  await store.append({ taskId: 'a', summary: first, entries: [said(2)] })
  const page = await store.listTasks({ limit: 2 })
  const rest = await store.listTasks({ limit: 2, cursor: page.next })
  assert.equal([ids(page), ids(rest), rest.next], [['a', 'c'], ['b'], null])
  const find = async (...words) => ids(await store.listTasks({ limit: 9, words }))
  assert.equal(
    [await find('café', 'MEND'), await find('%'), await find('_'), await find("' OR 1")],
    [['a'], ['a'], [], []],
  )
})

test('activity is read in pages, either way round, for one handoff or all', async () => {
  const store = open()
  await store.appendActivity([
    line('a', '1'),
    line('b', 'x'),
    { ...line('a', '2', 1), raw: '{}' },
    line('a', '3'),
  ])
  const read = async (query) => (await store.readActivity('a', { limit: 9, ...query })).items
  const texts = async (query) => (await read(query)).map(({ content }) => content).join('')
  const { next } = await store.readActivity('a', { limit: 2 })
  assert.equal(
    [
      await texts({}),
      await texts({ cursor: next }),
      await texts({ order: 'newest', handoffIndex: 0 }),
    ],
    ['123', '3', '31'],
  )
  assert.equal((await read({ handoffIndex: 1, raw: true }))[0].metadata, { raw: '{}' })
})

test('a deleted task leaves one row, at a position that was never used', async () => {
  const store = open()
  await create(store, 'a')
  await store.appendActivity([line('a', '1')])
  await store.deleteTask('a')
  assert.equal((await store.readLog({ after: 0 })).rows, [
    { position: 3, taskId: 'a', kind: 'deleted' },
  ])
  assert.is(await store.readSummary('a'), null)
})

test('an emptied board is rebuilt from the facts', async () => {
  const path = newPath()
  const store = open(path)
  const summary = await create(store, 'a', 'Find me')
  await store.close()
  new Sqlite(path).exec('DELETE FROM board; DELETE FROM search').close()
  assert.equal((await open(path).listTasks({ limit: 9, words: ['find'] })).items, [summary])
})

test('a file from a newer version, or one that is no store, is refused untouched', async () => {
  const [newer, junk] = [newPath(), newPath()]
  await open(newer).close()
  new Sqlite(newer).exec('PRAGMA user_version = 99').close()
  writeFileSync(junk, 'These are my notes, and they are long enough to be read as a header.')
  for (const [path, cause] of [
    [newer, 'a newer Baton wrote it'],
    [junk, 'not a database'],
  ]) {
    const before = readFileSync(path)
    assert.match(openSqliteStore(path).left, cause)
    assert.ok(before.equals(readFileSync(path)))
  }
})

test.run()
