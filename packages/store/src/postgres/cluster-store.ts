// Which servers are alive, which tasks each owns, and the git objects that they share.
import { Bytes, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { ClusterStore } from '../api/store.js'
import { execute, exists, select, selectValue, selectValues, sql } from '../sql/query.js'
import type { Query, Sql } from '../sql/query.js'
import type { Connection } from './connection.js'

/** A server that has sent no heartbeat for this long has lost its tasks. */
const LEASE_MS = 10_000
const LEASE = `${LEASE_MS} ms`
const ORPHANS_AT_ONCE = 50
const PIECE_BYTES = 16 * 1024 * 1024

const BUSY_STREAMS = sql`SELECT task_id, position FROM baton.board WHERE busy
  UNION ALL SELECT key, 0 FROM baton.shelf WHERE kind = 'stream' AND value = 'true'`

const Server = t.type({ namespace: nullable(t.string) })

/** A pack is read in pieces, since a value comes as one string of hex digits, and a string has a limit. */
function* readPack(commit: string): Query<Uint8Array | null> {
  const pieces: Uint8Array[] = []
  do {
    const start = pieces.length * PIECE_BYTES + 1
    const statement = sql`SELECT substr(bytes, ${start}, ${PIECE_BYTES})
      FROM baton.packs WHERE commit = ${commit}`
    const piece = yield* selectValue(Bytes, statement)
    if (!piece) return null
    pieces.push(piece)
  } while (pieces.at(-1)?.length === PIECE_BYTES)
  return Buffer.concat(pieces)
}

export const createClusterStore = (connection: Connection, server: string): ClusterStore => {
  const { run, isConnected } = connection
  let [connectedSince, lastHeartbeat] = [performance.now(), performance.now()]
  let firstRenewal: Promise<void> | null = null

  const send = (statement: Sql): Promise<void> => run(execute(statement))

  const renewLease = (): Promise<void> =>
    send(sql`INSERT INTO baton.servers VALUES (${server}, now())
      ON CONFLICT (id) DO UPDATE SET seen = now()`)

  /** After an outage every lease looks expired, so none counts as such until all had time to renew. */
  const ownerIsAlive = (): Sql => {
    const now = performance.now()
    const canExpire = now - lastHeartbeat < LEASE_MS / 2 && now - connectedSince > LEASE_MS
    return sql`EXISTS (SELECT FROM baton.servers WHERE servers.id = owners.server
      AND seen > now() - ${canExpire ? LEASE : '100 years'}::interval)`
  }

  const taskIds = (from: Sql): Promise<string[]> =>
    run(selectValues(t.string, sql`SELECT task_id FROM ${from}`))

  return {
    isConnected,
    writePack: (commit, bytes) =>
      send(sql`INSERT INTO baton.packs VALUES (${commit}, ${bytes}) ON CONFLICT DO NOTHING`),
    readPack: (commit) => run(readPack(commit)),
    hasPack: (commit) => run(exists(sql`SELECT FROM baton.packs WHERE commit = ${commit}`)),
    registerServer: async (namespace) => {
      const register = sql`INSERT INTO baton.servers VALUES (${server}, now(), ${namespace})
        ON CONFLICT (id) DO UPDATE SET namespace = excluded.namespace`
      const others = sql`SELECT namespace FROM baton.servers
        WHERE namespace IS DISTINCT FROM ${namespace} AND seen > now() - ${LEASE}::interval`
      await send(register)
      return (await run(select(Server, others)))[0] ?? null
    },
    claim: async (taskId) => {
      await (firstRenewal ??= renewLease())
      const claim = sql`INSERT INTO baton.owners VALUES (${taskId}, ${server})
        ON CONFLICT (task_id) DO UPDATE SET server = excluded.server
        WHERE owners.server = excluded.server OR NOT ${ownerIsAlive()} RETURNING task_id`
      return run(exists(claim))
    },
    release: (taskId) =>
      send(sql`DELETE FROM baton.owners WHERE task_id = ${taskId} AND server = ${server}`),
    heartbeat: async () => {
      await renewLease()
      if (performance.now() - lastHeartbeat > LEASE_MS / 2) connectedSince = performance.now()
      lastHeartbeat = performance.now()
      return {
        owned: await taskIds(sql`baton.owners WHERE server = ${server}`),
        orphans: await taskIds(sql`(${BUSY_STREAMS}) AS busy LEFT JOIN baton.owners USING (task_id)
          WHERE NOT ${ownerIsAlive()} ORDER BY position LIMIT ${ORPHANS_AT_ONCE}`),
      }
    },
  }
}
