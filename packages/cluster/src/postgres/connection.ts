// A database that may go away. Work that meets an outage waits for its end, and is then done again.
import { setTimeout as sleep } from 'node:timers/promises'
import { decode, match, messageOf } from '@baton/shared/internal'
import { whole } from '@baton/store/portable'
import * as t from 'io-ts'
import type * as Pg from 'pg'
import { optionalPackage } from '../optional.js'

const RETRY_MS = 250
const POLL_MS = 1000
const BIGINT = 20

export type Query = <A>(
  codec: t.Decoder<unknown, A>,
  sql: string,
  ...values: readonly unknown[]
) => Promise<readonly A[]>

export interface Connection {
  readonly query: Query
  /** `work` may run more than once, even after it was committed, if the answer was lost. */
  readonly transaction: <A>(work: (query: Query) => Promise<A>) => Promise<A>
  readonly isUp: () => boolean
  /** Calls back on each notice on the channel `baton`, and every second in case one was lost. */
  readonly listen: (listener: () => void) => void
  readonly close: () => Promise<void>
}

const Fault = t.partial({ code: t.string, severity: t.string, message: t.string })

/** The server's own errors have a severity. Of those, only a shutdown, a start, a lost race or a lack of room passes. */
const isPassing = (error: unknown): boolean => {
  const { code, severity, message = '' } = match(Fault, error) ?? {}
  return severity
    ? /^(08|40|53|57P|25P03|25006)/.test(code ?? '')
    : /^E(?!RR_)[A-Z_]+$/.test(code ?? '') || /connection|timeout/i.test(message)
}

/** PostgreSQL takes no NUL in text. What is stored is JSON, which has none, so this touches only keys and searches. */
const asValue = (value: unknown): unknown =>
  typeof value === 'string'
    ? value.replaceAll('\0', '\ufffd')
    : Array.isArray(value)
      ? value.map(asValue)
      : value

const queryOn =
  (client: Pg.Pool | Pg.PoolClient): Query =>
  async (codec, sql, ...values) =>
    ((await client.query(sql, values.map(asValue))).rows ?? []).map((row: unknown) =>
      whole(decode(codec, row)),
    )

/** Where the database is, without its password. */
export const placeOf = (url: string): string =>
  URL.canParse(url) ? new URL(url).host + new URL(url).pathname : 'the URL that was given'

/** Rejects at once if the database does not answer now. */
export const connect = async (
  connectionString: string,
  report: (error: unknown) => void,
): Promise<Connection> => {
  const pg = optionalPackage<typeof Pg>('pg', 'PostgreSQL')
  if (!/^postgres(ql)?:\/\//.test(connectionString))
    throw new Error('The database URL must begin with postgres://.')
  const types = new pg.TypeOverrides()
  types.setTypeParser(BIGINT, Number)
  // A server that freezes in a transaction must not hold the log's lock for long.
  const settings = {
    connectionString,
    types,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    connectionTimeoutMillis: 10_000,
    query_timeout: 120_000,
    idle_in_transaction_session_timeout: 5000,
  }
  const pool = new pg.Pool(settings)
  const ignore = (): void => undefined
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore))
  await pool.query('SELECT 1').catch(async (error: unknown) => {
    await pool.end()
    throw new Error(
      `Cannot reach PostgreSQL at ${placeOf(connectionString)}: ${messageOf(error) || match(Fault, error)?.code}.`,
    )
  })
  let [isUp, isClosed] = [true, false]
  let stopListening = async (): Promise<void> => undefined

  const patiently = async <A>(work: () => Promise<A>): Promise<A> => {
    for (; ; await sleep(RETRY_MS)) {
      try {
        const result = await work()
        if (!isUp) report('PostgreSQL answers again.')
        isUp = true
        return result
      } catch (error) {
        if (isClosed || !isPassing(error)) throw error
        if (isUp)
          report(`PostgreSQL does not answer (${messageOf(error)}). Work is paused until it does.`)
        isUp = false
      }
    }
  }

  const transact = async <A>(work: (query: Query) => Promise<A>): Promise<A> => {
    const client = await pool.connect()
    try {
      await client.query('BEGIN')
      const result = await work(queryOn(client))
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
      await client
        .connect()
        .then(() => client.query('LISTEN baton'))
        .then(
          () => ended,
          () => client.end(),
        )
        .catch(ignore)
    }
  }

  return {
    query: (codec, sql, ...values) => patiently(() => queryOn(pool)(codec, sql, ...values)),
    transaction: (work) => patiently(() => transact(work)),
    isUp: () => isUp,
    listen: (listener) => void listen(listener),
    close: async () => {
      if (isClosed) return
      isClosed = true
      await Promise.all([stopListening(), pool.end()])
    },
  }
}
