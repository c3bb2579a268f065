// Repositories by path or by git URL. For a URL, this server keeps a clone that follows it.
import { createHash, randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf, slugOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { keyedQueue } from '../runtime/keyed-queue.js'
import { askGit, git, tipOf } from './git.js'
import { findRepository } from './repository.js'

export const isGitUrl = (text: string): boolean =>
  /^((https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)[^\p{Cc}]+$/u.test(text)

/** A folder's name for a repository, which no other shares. */
export const folderFor = (address: string): string =>
  `${slugOf(
    address
      .replace(/(\.git)?\/*$/, '')
      .split('/')
      .at(-1) ?? '',
  )}-${createHash('sha256').update(address).digest('hex').slice(0, 12)}`

export interface Repositories {
  /** The checkout for what a user typed, brought up to date if it is a clone. */
  readonly find: (typed: string) => Promise<E.Either<string, string>>
  readonly pathOf: (address: string) => string
  readonly addressOf: (path: string) => string
  /** Does nothing for a user's own checkout. */
  readonly refresh: (path: string) => Promise<void>
}

const follow = async (root: string, url: string, path: string): Promise<void> => {
  if (!existsSync(path)) {
    const partial = join(root, randomUUID())
    await mkdir(root, { recursive: true })
    await git(root, ['clone', '--quiet', '--', url, partial])
      .then(() => rename(partial, path))
      .finally(() => rm(partial, { recursive: true, force: true }))
  }
  const branches = [
    '+refs/heads/*:refs/heads/*',
    '^refs/heads/baton/*',
    ...((await tipOf(path, 'baton')) ? ['^refs/heads/baton-*'] : []),
  ]
  await git(path, ['fetch', '--quiet', '--prune', '--update-head-ok', 'origin', ...branches])
  await askGit(path, ['reset', '--quiet', '--hard'])
}

export const repositoriesIn = (dataDir: string): Repositories => {
  const root = join(dataDir, 'repos')
  const urls = new Map<string, string>()
  const inOrder = keyedQueue()
  /** Whoever asks before a fetch has begun can share it. */
  const waiting = new Map<string, Promise<void>>()

  const pathOf = (address: string): string => {
    if (!isGitUrl(address)) return address
    const path = join(root, folderFor(address))
    urls.set(path, address)
    return path
  }

  const refresh = async (path: string): Promise<void> => {
    const url = urls.get(path)
    if (url === undefined) return
    const fetched =
      waiting.get(path) ?? inOrder(path, () => (waiting.delete(path), follow(root, url, path)))
    waiting.set(path, fetched)
    return fetched
  }

  return {
    pathOf,
    refresh,
    addressOf: (path) => urls.get(path) ?? path,
    find: async (typed) => {
      if (!isGitUrl(typed)) return findRepository(typed)
      if (/^https?:\/\/[^/]*@/.test(typed))
        return E.left(
          "A repository's URL is stored and shown, so it may hold no user name or password. Use a git credential helper.",
        )
      const path = pathOf(typed)
      return refresh(path).then(
        () => E.right(path),
        (error: unknown) => E.left(`Cannot reach ${typed}. ${messageOf(error)}`),
      )
    },
  }
}
