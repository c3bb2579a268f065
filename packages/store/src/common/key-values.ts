import { nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { KeyValueStore } from '../api/store.js'
import { execute, select, selectValue, sql, type Database, type Table } from '../sql/query.js'

export const keyValueTable: Table = {
  name: 'shelf',
  key: 'kind, key',
  columns: { kind: 'text', key: 'text', value: 'text', task_id: 'text' },
}

const Item = t.type({ key: t.string, value: t.string, streamId: nullable(t.string) })
const ITEMS = sql`SELECT key, value, task_id AS "streamId" FROM baton.shelf`
const VALUES = sql`SELECT value FROM baton.shelf`

export const createKeyValues = ({ run, transaction, dialect }: Database): KeyValueStore => ({
  get: (kind, key) =>
    run(selectValue(t.string, sql`${VALUES} WHERE kind = ${kind} AND key = ${key}`)),
  list: (kind) => run(select(Item, sql`${ITEMS} WHERE kind = ${kind} ORDER BY key`)),
  put: (kind, key, value, streamId = null) =>
    run(dialect.insert(keyValueTable, [[kind, key, value, streamId]])),
  replace: (kind, key, expected, value) =>
    transaction(function* () {
      const found = yield* selectValue(
        t.string,
        sql`${VALUES} WHERE kind = ${kind} AND key = ${key}`,
      )
      if (found === expected) yield* dialect.insert(keyValueTable, [[kind, key, value, null]])
      return found === expected
    }),
  remove: (kind, key) =>
    run(execute(sql`DELETE FROM baton.shelf WHERE kind = ${kind} AND key = ${key}`)),
})
