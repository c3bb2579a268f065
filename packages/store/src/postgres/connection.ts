// A connection that outlasts outages: work that meets one waits until it is over, and is done again.
import { createRequire } from 'node:module'
import { setTimeout as sleep } from 'node:timers/promises'
import { match, messageOf } from '@baton/shared/internal'
import * as t from 'io-ts'
import type * as Pg from 'pg'
import type { Query, Sql } from '../sql/query.js'

const RETRY_MS = 250
const POLL_MS = 1000
const BIGINT_TYPE_ID = 20

export type Report = (error: unknown) => void

export interface Connection {
  readonly run: <A>(query: Query<A>) => Promise<A>
  /** The query may run more than once, even after it was committed, if the answer was lost. */
  readonly transaction: <A>(query: () => Query<A>) => Promise<A>
  readonly isConnected: () => boolean
  /** Calls `listener` on each notification on the channel `baton`, and every second in case one was lost. */
  readonly listen: (listener: () => void) => void
  readonly close: () => Promise<void>
}

const PgError = t.partial({ code: t.string, severity: t.string, message: t.string })

/**
 * Whether trying again can help. PostgreSQL's own errors have a severity, and the temporary ones
 * are a lost connection (08), a lost race (40), a lack of room (53), a shutdown or start (57P), an
 * idle transaction (25P03) and a read-only standby (25006). The others come from Node or from pg,
 * which gives its own errors no code.
 */
const isTemporary = (error: unknown): boolean => {
  const { code, severity, message = '' } = match(PgError, error) ?? {}
  return severity
    ? /^(08|40|53|57P|25P03|25006)/.test(code ?? '')
    : /^E(?!RR_)[A-Z_]+$/.test(code ?? '') || /connection|timeout/i.test(message)
}

/** PostgreSQL takes no NUL in a text. JSON has none, so this changes only keys and search text. */
const withoutNul = (value: unknown): unknown => {
  if (typeof value === 'string') return value.replaceAll('\0', '\ufffd')
  return Array.isArray(value) ? value.map(withoutNul) : value
}

const send = async (client: Pg.Pool | Pg.PoolClient, statement: Sql): Promise<object[]> => {
  let parameters = 0
  const text = statement.text.replaceAll('?', () => `$${++parameters}`)
  // A text of several statements, such as a migration, has no `rows`.
  return (await client.query(text, statement.values.map(withoutNul))).rows ?? []
}

const runQuery = async <A>(query: Query<A>, ask: (sql: Sql) => Promise<object[]>): Promise<A> => {
  let step = query.next()
  while (!step.done) step = query.next(await ask(step.value))
  return step.value
}

/** A plain install leaves pg out. */
const loadPg = (): typeof Pg => {
  const require = createRequire(import.meta.url)
  try {
    require.resolve('pg')
  } catch {
    throw new Error('PostgreSQL needs the package pg. Install it beside Baton: npm install pg')
  }
  return require('pg')
}

/** Where the database is, without its password. */
const addressOf = (url: string): string =>
  URL.canParse(url) ? new URL(url).host + new URL(url).pathname : 'the URL that was given'

/** Rejects at once if the database does not answer now. */
export const connect = async (url: string, report: Report): Promise<Connection> => {
  const pg = loadPg()
  if (!/^postgres(ql)?:\/\//.test(url))
    throw new Error('The database URL must begin with postgres://.')
  const types = new pg.TypeOverrides()
  types.setTypeParser(BIGINT_TYPE_ID, Number)
  const settings = {
    connectionString: url,
    types,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    connectionTimeoutMillis: 10_000,
    query_timeout: 120_000,
    // A server that freezes in a transaction must not hold the log's lock for long.
    idle_in_transaction_session_timeout: 5000,
  }
  const pool = new pg.Pool(settings)
  const ignore = (): void => undefined
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore))
  await pool.query('SELECT 1').catch(async (error: unknown) => {
    await pool.end()
    const cause = messageOf(error) || match(PgError, error)?.code
    throw new Error(`Cannot reach PostgreSQL at ${addressOf(url)}: ${cause}.`)
  })
  let [isConnected, isClosed] = [true, false]
  let stopListening = async (): Promise<void> => undefined

  const withRetries = async <A>(work: () => Promise<A>): Promise<A> => {
    for (; ; await sleep(RETRY_MS)) {
      try {
        const result = await work()
        if (!isConnected) report('PostgreSQL answers again.')
        isConnected = true
        return result
      } catch (error) {
        if (isClosed || !isTemporary(error)) throw error
        if (isConnected)
          report(`PostgreSQL does not answer (${messageOf(error)}). Work is paused until it does.`)
        isConnected = false
      }
    }
  }

  const transact = async <A>(query: Query<A>): Promise<A> => {
    const client = await pool.connect()
    try {
      await client.query('BEGIN')
      const result = await runQuery(query, (statement) => send(client, statement))
      await client.query('COMMIT')
      client.release()
      return result
    } catch (error) {
      client.release(true)
      throw error
    }
  }

  const listen = async (listener: () => void): Promise<void> => {
    const timer = setInterval(listener, POLL_MS).unref()
    for (; !isClosed; await sleep(POLL_MS, null, { ref: false })) {
      const client = new pg.Client(settings).on('error', ignore).on('notification', listener)
      const ended = new Promise((resolve) => client.once('end', resolve))
      stopListening = () => (clearInterval(timer), client.end().catch(ignore))
      try {
        await client.connect()
        await client.query('LISTEN baton')
        await ended
      } catch {
        await client.end().catch(ignore)
      }
    }
  }

  return {
    run: (query) => runQuery(query, (statement) => withRetries(() => send(pool, statement))),
    transaction: (query) => withRetries(() => transact(query())),
    isConnected: () => isConnected,
    listen: (listener) => void listen(listener),
    close: async () => {
      if (isClosed) return
      isClosed = true
      await Promise.all([stopListening(), pool.end()])
    },
  }
}
