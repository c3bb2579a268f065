import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { chmod, mkdir, realpath, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { readTextFile, writeAtomically } from '@baton/agents'
import { expandPath } from '@baton/git'
import { jsonOrNull, match, messageOf, struct, withDefault } from '@baton/shared/internal'
import { lockFile, openSqliteStore, type Store } from '@baton/store'
import envPaths from 'env-paths'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

export const dataDirAt = (requested: string | undefined): string =>
  expandPath(requested || envPaths('baton', { suffix: '' }).data)

/** The content of server.json. A crash leaves the file behind, so only trust it while locked. */
const Holder = struct({ pid: t.number, url: t.string, lasts: withDefault(t.boolean, true) })

const readOrEmpty = (path: string): Promise<string> => readTextFile(path).catch(() => '')

export const storedToken = async (path: string): Promise<string> =>
  (await readOrEmpty(join(path, 'token'))).trim()

/** Why the folder could not be claimed. `url` is set when a running server holds it. */
export interface ClaimFailure {
  readonly detail: string
  readonly url?: string
  /** False for a command that is its own server, and so ends with its task. */
  readonly lasts?: boolean
}

/** How long to wait for a holder that has no address, such as a `baton list` that will soon end. */
const WAIT_MS = 10_000
const POLL_MS = 50

/** A data folder that this process alone holds. */
export interface DataFolder {
  readonly path: string
  readonly store: Store
  /** The token that lasts across restarts. */
  readonly token: string
  /** Writes this server's address to the folder, where other commands look for it. */
  readonly announce: (url: string, lasts: boolean) => Promise<void>
  readonly close: () => Promise<void>
}

const readOrCreateToken = async (file: string): Promise<string> => {
  const stored = (await readOrEmpty(file)).trim()
  if (/^[\w-]{16,}$/.test(stored)) return chmod(file, 0o600).then(() => stored)
  const token = randomBytes(32).toString('base64url')
  await writeAtomically(file, `${token}\n`, 0o600)
  return token
}

/** Like `mkdir -p`. Node's own recursive `mkdir` loops for ever under a folder such as /proc. */
export const makeFolder = async (path: string): Promise<void> => {
  if (existsSync(path)) return
  await makeFolder(dirname(path))
  await mkdir(path, { mode: 0o700 }).catch((error: unknown) => {
    if (!existsSync(path)) throw error
  })
}

type Claim = Promise<E.Either<ClaimFailure, DataFolder>>

const claim = async (requested: string, deadlineMs: number, sharedStore?: Store): Claim => {
  await makeFolder(requested)
  const path = await realpath(requested)
  const holderFile = join(path, 'server.json')
  const unlock = lockFile(join(path, 'lock'))
  if (!unlock) {
    const holder = match(Holder, jsonOrNull(await readOrEmpty(holderFile)))
    if (!holder && Date.now() < deadlineMs)
      return sleep(POLL_MS).then(() => claim(path, deadlineMs, sharedStore))
    const who = holder ? ` (process ${holder.pid}, at ${holder.url})` : ''
    const detail = `Another Baton${who} is using the data folder ${path}. Use that one, or choose another folder with --data-dir.`
    return E.left({ detail, url: holder?.url, lasts: holder?.lasts })
  }
  await rm(holderFile, { force: true })
  const token = await readOrCreateToken(join(path, 'token'))
  const opened = sharedStore ? E.right(sharedStore) : openSqliteStore(join(path, 'baton.db'))
  if (E.isLeft(opened)) {
    unlock()
    return E.left({ detail: opened.left })
  }
  const store = opened.right
  return E.right({
    path,
    store,
    token,
    announce: (url, lasts) =>
      writeAtomically(holderFile, JSON.stringify({ pid: process.pid, url, lasts })),
    close: async () => {
      await store.close()
      await rm(holderFile, { force: true })
      unlock()
    },
  })
}

/** Locks the folder and opens its SQLite store, unless a `sharedStore` is given to use instead. */
export const claimDataFolder = (path: string, sharedStore?: Store): Claim =>
  claim(path, Date.now() + WAIT_MS, sharedStore).catch((error: unknown) => {
    const detail = `Cannot write to the data folder ${path} (${messageOf(error)}). Choose another with --data-dir.`
    return E.left({ detail })
  })
