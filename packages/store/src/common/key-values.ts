import { nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { KeyValueStore } from '../api/store.js'
import type { Database, Table } from '../sql/database.js'
import { execute, select, selectOne, sql } from '../sql/query.js'

export const keyValueTable: Table = {
  name: 'shelf',
  key: 'kind, key',
  columns: { kind: 'text', key: 'text', value: 'text', task_id: 'text' },
}

const Item = t.type({ key: t.string, value: t.string, streamId: nullable(t.string) })
const ITEMS = sql`SELECT key, value, task_id AS "streamId" FROM baton.shelf`

export const createKeyValues = ({ run, dialect }: Database): KeyValueStore => ({
  get: async (kind, key) =>
    (await run(selectOne(Item, sql`${ITEMS} WHERE kind = ${kind} AND key = ${key}`)))?.value ??
    null,
  list: (kind) => run(select(Item, sql`${ITEMS} WHERE kind = ${kind} ORDER BY key`)),
  put: (kind, key, value, streamId = null) =>
    run(dialect.insert(keyValueTable, [[kind, key, value, streamId]])),
  remove: (kind, key) =>
    run(execute(sql`DELETE FROM baton.shelf WHERE kind = ${kind} AND key = ${key}`)),
})
