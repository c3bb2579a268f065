import { randomUUID } from 'node:crypto'
import { nullable } from '@baton/shared/internal'
import { shelved, type KeyValueStore, type Store } from '@baton/store/portable'
import * as t from 'io-ts'
import { connect, type Connection } from './connection.js'
import { readsOn } from './reads.js'
import { migrate } from './schema.js'
import { sharingOn } from './sharing.js'
import { logWriter } from './writer.js'

const LEAVE_MS = 2000

const Item = t.type({ key: t.string, value: t.string, streamId: nullable(t.string) })
const ITEMS = 'SELECT key, value, task_id AS "streamId" FROM baton.shelf WHERE kind = $1'

const shelfOn = ({ query }: Connection): KeyValueStore => ({
  get: async (kind, key) =>
    (await query(Item, `${ITEMS} AND key = $2`, kind, key))[0]?.value ?? null,
  list: (kind) => query(Item, `${ITEMS} ORDER BY key`, kind),
  put: async (kind, key, value, taskId = null) =>
    void (await query(
      t.unknown,
      'INSERT INTO baton.shelf VALUES ($1, $2, $3, $4) ON CONFLICT (kind, key) DO UPDATE SET value = $3',
      kind,
      key,
      value,
      taskId,
    )),
  remove: async (kind, key) =>
    void (await query(
      t.unknown,
      'DELETE FROM baton.shelf WHERE kind = $1 AND key = $2',
      kind,
      key,
    )),
})

/** Opens the store in the schema `baton`, creating or migrating it as needed. It rejects with one clear line. */
export const openPostgresStore = async (
  url: string,
  report: (error: unknown) => void,
): Promise<Store> => {
  const db = await connect(url, report)
  await migrate(db).catch(async (error: unknown) => {
    await db.close()
    throw error
  })
  const server = randomUUID()
  const listeners = new Set<() => void>()
  const grown = (): void => [...listeners].forEach((listener) => listener())
  const write = logWriter(db, server, grown)
  db.listen(grown)
  return {
    ...readsOn(db),
    ...shelved(shelfOn(db)),
    cluster: sharingOn(db, server),
    append: async (commit) => ((await write({ type: 'commit', commit })) ? 'appended' : 'conflict'),
    appendActivity: async (events) => void (await write({ type: 'activity', events })),
    rebuildProjections: async () => undefined,
    deleteStream: (taskId, seq) => write({ type: 'delete', taskId, seq }),
    watch: (listener) => {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
    close: async () => {
      // Without its row, the other servers take this one's tasks at once.
      const sql =
        'WITH own AS (DELETE FROM baton.writers WHERE id = $1) DELETE FROM baton.servers WHERE id = $1'
      const left = db.query(t.unknown, sql, server).catch(() => undefined)
      await Promise.race([left, new Promise((resolve) => setTimeout(resolve, LEAVE_MS).unref())])
      await db.close()
    },
  }
}
