// Follows the symlinks in a path as the system does, and tells which it met.
import { lstatSync, readlinkSync, type Stats } from 'node:fs'
import { dirname, isAbsolute } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'

const MOST_LINKS = 40

type Link = Readonly<Record<'path' | 'target', string>>

interface Followed {
  /** Where the path leads. The parts that do not exist stay as they are. */
  readonly real: string
  /** What is there, if anything. */
  readonly file: Stats | undefined
  readonly links: readonly Link[]
}

export type FollowLinks = (path: string) => Followed

const lookAt = (path: string): Stats | undefined =>
  E.getOrElseW(() => undefined)(
    E.tryCatch(() => lstatSync(path, { throwIfNoEntry: false }), String),
  )

/** As `path.join` for one name. That function is slow enough to show in a turn's start. */
const enter = (folder: string, name: string): string => {
  if (name === '' || name === '.') return folder
  return name === '..' ? dirname(folder) : `${folder === '/' ? '' : folder}/${name}`
}

const memoized = <A>(find: (path: string) => A): ((path: string) => A) => {
  const found = new Map<string, A>()
  return (path) => {
    if (!found.has(path)) found.set(path, find(path))
    return found.get(path) as A
  }
}

/** It looks at each path only once, so make a new one for each sandbox. */
export const linkFollower = (): FollowLinks => {
  const fileAt = memoized(lookAt)
  const follow: FollowLinks = (given) => {
    const links: Link[] = []
    const parts = given.split('/')
    let real = '/'
    while (parts.length > 0 && links.length < MOST_LINKS) {
      const path = enter(real, parts.shift() ?? '')
      if (fileAt(path)?.isSymbolicLink()) {
        const target = readlinkSync(path)
        links.push({ path, target })
        parts.unshift(...target.split('/'))
        if (isAbsolute(target)) real = '/'
      } else real = path
    }
    return { real, file: parts.length > 0 ? undefined : fileAt(real), links }
  }
  return memoized(follow)
}
