import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { toSummary } from '@baton/shared/internal'
import Sqlite from 'better-sqlite3'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder } from '@baton/testkit/scratch'
import { openSqliteStore } from '../src/index.js'
import { create, storeSuite } from '@baton/testkit/store-suite'

const newPath = () => join(tempFolder(), 'baton.db')
const open = (path = newPath()) => openSqliteStore(path).right

storeSuite(test, open)

test('an emptied board is rebuilt from the facts', async () => {
  const path = newPath()
  const store = open(path)
  const task = await create(store, 'a', 'Find me')
  await store.close()
  new Sqlite(path).exec('DELETE FROM board; DELETE FROM search').close()
  assert.equal((await open(path).listTasks({ limit: 9, words: ['find'] })).items, [toSummary(task)])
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
