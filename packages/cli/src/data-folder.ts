import { randomBytes } from 'node:crypto'
import { chmod, mkdir, realpath, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { existsSync } from 'node:fs'
import { readTextFile, writeAtomically } from '@baton/agents'
import { decodeJson, messageOf, struct } from '@baton/shared/internal'
import { lockFile, openSqliteStore, type Store } from '@baton/store'
import envPaths from 'env-paths'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { expandPath } from '@baton/orchestrator'
import { setTimeout as sleep } from 'node:timers/promises'

export const dataDirAt = (asked: string | undefined): string =>
  expandPath(asked || envPaths('baton', { suffix: '' }).data)

/** The server that holds a data folder. Only the lock says whether it is still alive. */
const Holder = struct({ pid: t.number, url: t.string })
type Holder = t.TypeOf<typeof Holder>

const readOrEmpty = (path: string): Promise<string> => readTextFile(path).catch(() => '')

const readHolder = async (path: string): Promise<Holder | null> =>
  E.getOrElseW(() => null)(decodeJson(Holder, await readOrEmpty(join(path, 'server.json'))))

export const storedToken = async (path: string): Promise<string> =>
  (await readOrEmpty(join(path, 'token'))).trim()

/** Why a folder was not claimed, and the address of the server that has it, if one does. */
export interface Unclaimed {
  readonly detail: string
  readonly url?: string
}

/** A command that holds the folder for a moment announces no address, and is waited for this long. */
const WAIT_MS = 10_000
const POLL_MS = 50

/** A data folder that this process alone holds. */
export interface DataFolder {
  readonly path: string
  readonly store: Store
  /** The token that lasts across restarts. */
  readonly token: string
  readonly announce: (url: string) => Promise<void>
  readonly close: () => Promise<void>
}

const lastingToken = async (file: string): Promise<string> => {
  const stored = (await readOrEmpty(file)).trim()
  if (/^[\w-]{16,}$/.test(stored)) return chmod(file, 0o600).then(() => stored)
  const token = randomBytes(32).toString('base64url')
  await writeAtomically(file, `${token}\n`, 0o600)
  return token
}

/** Node's recursive `mkdir` never returns where a folder refuses children with ENOENT, as /proc does. */
export const makeFolder = async (path: string): Promise<void> => {
  if (existsSync(path)) return
  await makeFolder(dirname(path))
  await mkdir(path, { mode: 0o700 }).catch((error: unknown) => {
    if (!existsSync(path)) throw error
  })
}

const claim = async (
  asked: string,
  untilMs: number,
  other?: Store,
): Promise<E.Either<Unclaimed, DataFolder>> => {
  await makeFolder(asked)
  const path = await realpath(asked)
  const unlock = lockFile(join(path, 'lock'))
  if (!unlock) {
    const holder = await readHolder(path)
    if (!holder && Date.now() < untilMs)
      return sleep(POLL_MS).then(() => claim(asked, untilMs, other))
    const who = holder ? ` (process ${holder.pid}, at ${holder.url})` : ''
    const detail = `Another Baton${who} is using the data folder ${path}. Use that one, or choose another folder with --data-dir.`
    return E.left({ detail, url: holder?.url })
  }
  const holderFile = join(path, 'server.json')
  await rm(holderFile, { force: true })
  const token = await lastingToken(join(path, 'token'))
  const opened = other ? E.right(other) : openSqliteStore(join(path, 'baton.db'))
  if (E.isLeft(opened)) {
    unlock()
    return E.left({ detail: opened.left })
  }
  const store = opened.right
  return E.right({
    path,
    store,
    token,
    announce: (url) => writeAtomically(holderFile, JSON.stringify({ pid: process.pid, url })),
    close: async () => {
      await store.close()
      await rm(holderFile, { force: true })
      unlock()
    },
  })
}

/** With `other`, the folder's own store is not opened. */
export const claimDataFolder = (
  path: string,
  other?: Store,
): Promise<E.Either<Unclaimed, DataFolder>> =>
  claim(path, Date.now() + WAIT_MS, other).catch((error: unknown) =>
    E.left({
      detail: `Cannot write to the data folder ${path} (${messageOf(error)}). Choose another with --data-dir.`,
    }),
  )
