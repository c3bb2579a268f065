import { createHash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder } from '@baton/testkit/scratch'
import { isDiskFull, openSqliteStore } from '../src/index.js'
import { migrations } from '../src/sqlite/migrations.js'
import { projectionSuite } from './projection-suite.js'
import { counted } from './samples.js'
import { storeSuite } from './store-suite.js'

const newPath = () => join(tempFolder(), 'baton.db')
const open = (path = newPath()) => openSqliteStore(path).right

const query = (path, statements) => {
  const db = new Sqlite(path)
  const text = statements.replaceAll('baton.', '')
  const rows = text.startsWith('SELECT') ? db.prepare(text).all() : db.exec(text)
  db.close()
  return rows
}

storeSuite(test, open)
projectionSuite(test, {
  newDatabase: newPath,
  open,
  query,
  format1: `${migrations[0]}; PRAGMA user_version = 1`,
  readFormat: (path) => query(path, 'SELECT * FROM pragma_user_version')[0].user_version,
})

test('a store sees what another has appended since its own last commit', async () => {
  const path = newPath()
  const [one, other] = [open(path), open(path)]
  const append = (store, seq) => store.append({ streamId: 'a', entries: [counted(seq)] })
  assert.equal(
    [await append(one, 1), await append(other, 2), await append(one, 2), await append(one, 3)],
    ['appended', 'appended', 'conflict', 'appended'],
  )
})

test('a released migration stays as it is', () => {
  assert.is(
    createHash('sha256').update(migrations[0]).digest('hex').slice(0, 16),
    '23d3e776d8ff50f2',
  )
})

test('a full disk is known by the code of an error or of its cause, never by its text', () => {
  const db = new Sqlite(newPath()).exec('CREATE TABLE texts (text); PRAGMA max_page_count = 2')
  assert.throws(() => db.exec('INSERT INTO texts VALUES (zeroblob(100000))'), isDiskFull)
  const coded = (code) => Object.assign(new Error('It failed'), { code })
  const full = ['ENOSPC', 'EDQUOT', '53100', 'SQLITE_IOERR_WRITE'].map(coded)
  const wrapped = new Error('Wrapped', { cause: coded('ENOSPC') })
  const others = [coded('EACCES'), coded('SQLITE_BUSY'), new Error('disk is full'), 'ENOSPC', null]
  assert.equal([...full, wrapped, ...others].filter(isDiskFull), [...full, wrapped])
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
