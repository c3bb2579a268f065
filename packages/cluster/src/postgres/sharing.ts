import { Bytes, nullable } from '@baton/shared/internal'
import type { ClusterStore } from '@baton/store/portable'
import * as t from 'io-ts'
import type { Connection } from './connection.js'

/** A server that has not been heard of for this long has lost its tasks. */
const LEASE_MS = 10_000
const ORPHANS_AT_ONCE = 50

const PIECE_BYTES = 16 * 1024 * 1024

const Id = t.type({ id: t.string })

export const sharingOn = ({ query, isUp }: Connection, server: string): ClusterStore => {
  let [steadySince, lastBeat] = [performance.now(), performance.now()]
  /** After an outage every lease looks old, so none counts as lost until the others have had their time too. */
  const lease = (): string => {
    const isSteady =
      performance.now() - lastBeat < LEASE_MS / 2 && performance.now() - steadySince > LEASE_MS
    return isSteady ? `${LEASE_MS} ms` : '100 years'
  }
  const isAlive = (id: string): string =>
    `EXISTS (SELECT FROM baton.servers WHERE servers.id = ${id} AND seen > now() - $2::interval)`
  const greet =
    'INSERT INTO baton.servers VALUES ($1, now()) ON CONFLICT (id) DO UPDATE SET seen = now()'
  let greeted: Promise<unknown> | null = null

  return {
    isConnected: isUp,
    writePack: async (commit, bytes) =>
      void (await query(
        t.unknown,
        'INSERT INTO baton.packs VALUES ($1, $2) ON CONFLICT DO NOTHING',
        commit,
        Buffer.from(bytes),
      )),
    readPack: async (commit) => {
      const pieces: Uint8Array[] = []
      // A value comes as one string of hex digits, and Node's strings have a limit.
      const sql =
        'SELECT substring(bytes FROM $2::integer FOR $3::integer) AS bytes FROM baton.packs WHERE commit = $1'
      do {
        const [row] = await query(
          t.type({ bytes: Bytes }),
          sql,
          commit,
          pieces.length * PIECE_BYTES + 1,
          PIECE_BYTES,
        )
        if (!row) return null
        pieces.push(row.bytes)
      } while (pieces.at(-1)?.length === PIECE_BYTES)
      return Buffer.concat(pieces)
    },
    hasPack: async (commit) =>
      (await query(t.unknown, 'SELECT FROM baton.packs WHERE commit = $1', commit)).length > 0,
    registerServer: async (namespace) => {
      await query(
        t.unknown,
        'INSERT INTO baton.servers VALUES ($1, now(), $2) ON CONFLICT (id) DO UPDATE SET namespace = $2',
        server,
        namespace,
      )
      const sql =
        'SELECT namespace FROM baton.servers WHERE namespace IS DISTINCT FROM $1 AND seen > now() - $2::interval'
      return (
        (
          await query(t.type({ namespace: nullable(t.string) }), sql, namespace, `${LEASE_MS} ms`)
        )[0] ?? null
      )
    },
    claim: async (taskId) => {
      await (greeted ??= query(t.unknown, greet, server))
      const sql = `INSERT INTO baton.owners VALUES ($3, $1) ON CONFLICT (task_id) DO UPDATE SET server = $1
        WHERE owners.server = $1 OR NOT ${isAlive('owners.server')} RETURNING task_id`
      return (await query(t.unknown, sql, server, lease(), taskId)).length > 0
    },
    release: async (taskId) =>
      void (await query(
        t.unknown,
        'DELETE FROM baton.owners WHERE task_id = $1 AND server = $2',
        taskId,
        server,
      )),
    heartbeat: async () => {
      await query(t.unknown, greet, server)
      if (performance.now() - lastBeat > LEASE_MS / 2) steadySince = performance.now()
      lastBeat = performance.now()
      const owned = await query(
        Id,
        'SELECT task_id AS id FROM baton.owners WHERE server = $1',
        server,
      )
      const sql = `SELECT task_id AS id FROM baton.board LEFT JOIN baton.owners USING (task_id)
        WHERE busy AND NOT ${isAlive('owners.server')} ORDER BY position LIMIT $1`
      const orphans = await query(Id, sql, ORPHANS_AT_ONCE, lease())
      return { owned: owned.map(({ id }) => id), orphans: orphans.map(({ id }) => id) }
    },
  }
}
