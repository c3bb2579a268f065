import assert from 'node:assert/strict'
import { join } from 'node:path'
import { until } from '@baton/testkit/scratch'
import { startServer } from '@baton/testkit/server'
import Sqlite from 'better-sqlite3'
import { interleaved, row, timed } from '../measure.mjs'

const SEARCHES = 100
const WORDS_IN_TASK = 150
const SYLLABLES = 'ka zu mi ro an te qu ix lo ba sh or en vi po'.split(' ')

/** About 1 KB of made-up words, which share their syllables with the rare one. */
const textOf = (seed) => {
  const syllable = () =>
    SYLLABLES[((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % SYLLABLES.length]
  return Array.from({ length: WORDS_IN_TASK }, () => syllable() + syllable() + syllable()).join(' ')
}

const serverWith = async (tasks) => {
  const server = await startServer()
  const { id } = await server.create(`${textOf(0)} kazumiroante`)
  for (let at = 1; at < tasks; at++) await server.create(textOf(at))
  const find = () => server.ok('GET', '/search?q=kazumiroante')
  await until(async () => (await find()).complete)
  const search = async () => {
    const { ms } = await timed(async () => {
      for (let count = 0; count < SEARCHES; count++)
        assert.deepEqual(
          (await find()).items.map(({ taskId }) => taskId),
          [id],
        )
    })
    return { ms }
  }
  return { search, file: join(server.dataDir, 'baton.db') }
}

export default async () => {
  const [large, small] = [await serverWith(10_000), await serverWith(100)]
  const { many, few } = await interleaved({ many: large.search, few: small.search })
  row(`${SEARCHES} searches for a rare word in 10,000 tasks`, many.ms, {
    beside: '100',
    theirs: few.ms,
  })
  const db = new Sqlite(large.file, { readonly: true })
  const megabytes = (where) =>
    db.prepare(`SELECT sum(pgsize) / 1e6 FROM dbstat WHERE ${where}`).pluck().get()
  row('Their search index', megabytes("name LIKE '%passage%'"), {
    beside: 'their log',
    theirs: megabytes("name = 'log'"),
    unit: 'MB',
  })
  db.close()
}
