// The key-value store, and the parts of a store that are kept in it.
import { Settings } from '@baton/shared'
import { decodeJson, defaultSettings, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { KeyValueStore, Store, ValueKind } from '../api/store.js'
import { insert, type Database, type Table } from '../sql/database.js'
import { execute, orDamaged, select, selectOne } from '../sql/query.js'
import { sql } from '../sql/statement.js'

export const keyValueTable: Table = {
  name: 'shelf',
  key: 'kind, key',
  columns: { kind: 'text', key: 'text', value: 'text', task_id: 'text' },
}

const Item = t.type({ key: t.string, value: t.string, streamId: nullable(t.string) })
const ITEMS = sql`SELECT key, value, task_id AS "streamId" FROM baton.shelf`
const Request = struct({ fingerprint: t.string, taskId: t.string })

export const createKeyValues = ({ run, dialect }: Database): KeyValueStore => ({
  get: async (kind, key) =>
    (await run(selectOne(Item, sql`${ITEMS} WHERE kind = ${kind} AND key = ${key}`)))?.value ??
    null,
  list: (kind) => run(select(Item, sql`${ITEMS} WHERE kind = ${kind} ORDER BY key`)),
  put: (kind, key, value, streamId = null) =>
    run(insert(dialect, keyValueTable, [[kind, key, value, streamId]])),
  remove: (kind, key) =>
    run(execute(sql`DELETE FROM baton.shelf WHERE kind = ${kind} AND key = ${key}`)),
})

type TypedValues = Pick<
  Store,
  | 'findRequest'
  | 'writeBundle'
  | 'readBundle'
  | 'readSettings'
  | 'writeSettings'
  | 'isTrusted'
  | 'setTrusted'
>

export const typedValues = ({ get, put, remove }: KeyValueStore): TypedValues => {
  const read = async <A>(
    codec: t.Type<A, unknown>,
    kind: ValueKind,
    key: string,
  ): Promise<A | null> => {
    const value = await get(kind, key)
    return value === null ? null : orDamaged(decodeJson(codec, value))
  }
  return {
    findRequest: (key) => read(Request, 'request', key),
    writeBundle: (hash, code) => put('bundle', hash, JSON.stringify(code)),
    readBundle: (hash) => read(t.string, 'bundle', hash),
    readSettings: async () => (await read(Settings, 'settings', 'user')) ?? defaultSettings,
    writeSettings: (settings) => put('settings', 'user', JSON.stringify(settings)),
    isTrusted: async (repo) => (await get('trust', repo)) !== null,
    setTrusted: (repo, trusted) => (trusted ? put('trust', repo, 'true') : remove('trust', repo)),
  }
}
