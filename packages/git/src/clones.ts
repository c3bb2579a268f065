// A repository's address is a path or a git URL. For a URL, Baton keeps a clone that mirrors it.
import { createHash, randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { onAbort } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import pRetry from 'p-retry'
import { gitIn } from './command.js'
import { tipOf } from './commits.js'
import { attempt, type GitTask } from './error.js'
import { folderQueue } from './queues.js'
import { findRepository } from './repository.js'
import { startSharedJob, type JoinJob } from './shared-job.js'

/** Pauses of 1, 4, 16 and 40 seconds. */
const FETCH_RETRIES = { retries: 4, factor: 4, minTimeout: 1000, maxTimeout: 40_000 }

/** True for `https://`, `http://`, `ssh://`, `git://`, `file://` and `user@host:path`. */
export const isGitUrl = (text: string): boolean =>
  /^((https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)[^\p{Cc}]+$/u.test(text)

/**
 * The folder in `dataDir` for Baton's own copy of a repository: up to 40 characters of its name,
 * and a hash of its address. Existing clones are found by it, so the rule must never change.
 */
export const clonePath = (dataDir: string, address: string): string => {
  const name = address.replace(/(\.git)?\/*$/, '').replace(/.*\//s, '')
  const unaccented = name.slice(0, 160).normalize('NFKD').replace(/\p{M}/gu, '')
  const words = unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? []
  const slug = /^.{1,40}(?=-|$)|^.{40}/.exec(words.join('-'))?.[0] ?? ''
  const hash = createHash('sha256').update(address).digest('hex').slice(0, 12)
  return join(dataDir, 'repos', `${slug}-${hash}`)
}

export interface Repositories {
  /** The checkout for a path or URL that a user typed. A URL is cloned or fetched first. */
  readonly find: (typed: string, signal: AbortSignal) => GitTask<string>
  /** Where the repository with this address is on this machine, or will be once it is cloned. */
  readonly pathOf: (address: string) => string
  /** The reverse of `pathOf`, for a path that `pathOf` or `find` gave. */
  readonly addressOf: (path: string) => string
  /** Whether the path is Baton's clone of a URL, and not a user's own checkout. */
  readonly isClone: (path: string) => boolean
  /**
   * Clones or fetches, and does nothing for a user's own checkout. Callers who ask before a fetch
   * has begun share it, and it is ended only when all of them have aborted.
   */
  readonly refresh: (path: string, signal: AbortSignal) => GitTask<void>
  /** As `refresh`, but keeps trying for about a minute, in case the host is briefly away. */
  readonly refreshWithRetries: (path: string, signal: AbortSignal) => GitTask<void>
}

/** The clone gets its real name only when it is whole. */
const clone = async (url: string, path: string, signal: AbortSignal): Promise<void> => {
  const root = dirname(path)
  const partial = join(root, randomUUID())
  await mkdir(root, { recursive: true })
  try {
    await gitIn(root, signal).output(['clone', '--quiet', '--', url, partial])
    await rename(partial, path)
  } finally {
    await rm(partial, { recursive: true, force: true })
  }
}

/** Makes the clone's branches those of the remote, except for Baton's own. */
const mirror = async (url: string, path: string, signal: AbortSignal): Promise<void> => {
  if (!existsSync(path)) await clone(url, path, signal)
  const git = gitIn(path, signal)
  const refspecs = [
    '+refs/heads/*:refs/heads/*',
    '^refs/heads/baton/*',
    ...((await tipOf(git, 'baton')) ? ['^refs/heads/baton-*'] : []),
  ]
  await git.output(['fetch', '--quiet', '--prune', '--update-head-ok', 'origin', ...refspecs])
  await git.run(['reset', '--quiet', '--hard'])
}

/** The repositories of a server whose clones are kept in `dataDir`. Make one for each server. */
export const repositoriesIn = (dataDir: string): Repositories => {
  const urls = new Map<string, string>()
  /** For each clone, the fetch that has not begun yet. One that has begun may miss a new commit. */
  const nextFetches = new Map<string, JoinJob>()

  const pathOf = (address: string): string => {
    if (!isGitUrl(address)) return address
    const path = clonePath(dataDir, address)
    urls.set(path, address)
    return path
  }

  const queueFetch = (url: string, path: string): JoinJob =>
    startSharedJob((signal) => {
      const stopListening = onAbort(signal, () => nextFetches.delete(path))
      const begin = (): Promise<void> => {
        stopListening()
        nextFetches.delete(path)
        return mirror(url, path, signal)
      }
      return folderQueue(path, begin, signal)
    })

  const refresh = async (path: string, signal: AbortSignal): Promise<void> => {
    const url = urls.get(path)
    if (url === undefined) return
    const joinFetch = nextFetches.get(path) ?? queueFetch(url, path)
    nextFetches.set(path, joinFetch)
    return joinFetch(signal)
  }

  const findClone = async (url: string, signal: AbortSignal): Promise<string> => {
    if (/^https?:\/\/[^/]*@/.test(url))
      throw new Error(
        "A repository's URL is stored and shown, so it may hold no user name or password. Use a git credential helper.",
      )
    const path = pathOf(url)
    await refresh(path, signal).catch((cause: unknown) => {
      throw new Error(`Cannot reach ${url}. ${E.toError(cause).message}`, { cause })
    })
    return path
  }

  return {
    find: (typed, signal) =>
      isGitUrl(typed)
        ? attempt(signal, () => findClone(typed, signal))
        : findRepository(typed, signal),
    pathOf,
    addressOf: (path) => urls.get(path) ?? path,
    isClone: (path) => urls.has(path),
    refresh: (path, signal) => attempt(signal, () => refresh(path, signal)),
    refreshWithRetries: (path, signal) =>
      attempt(signal, () => pRetry(() => refresh(path, signal), { ...FETCH_RETRIES, signal })),
  }
}
