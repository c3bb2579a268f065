// Which files a sandbox has. All of the machine is there read-only, except where people keep their own.
import { existsSync, readFileSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import type { Environment } from '../environment.js'
import { linkFollower, type FollowLinks } from './links.js'

export interface Mount {
  /** `hide` and `scratch` both show an empty folder. A scratch one can be written, and is thrown away. */
  readonly type: 'read' | 'write' | 'hide' | 'scratch'
  readonly path: string
  /** What shows at `path`, if that is not what the machine has there. No sandbox may be able to replace it. */
  readonly from?: string
}

const PRIVATE_FOLDERS = ['/home', '/root', '/tmp', '/var/tmp', '/run', '/mnt', '/media']
const MACHINE: Mount = { type: 'read', path: '/' }

export const privateFolders = ({ HOME, TMPDIR }: Environment): readonly string[] =>
  [...PRIVATE_FOLDERS, HOME ?? '', TMPDIR ?? ''].filter(
    (path) => isAbsolute(path) && path !== '/' && existsSync(path),
  )

export const isBelow = (folder: string, path: string): boolean =>
  path[folder.length] === '/' && path.startsWith(folder)

/** A read-only mount does not stop a program from connecting to a socket in it. */
const listeningSockets = (followLinks: FollowLinks): readonly string[] =>
  [...new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<=\d )\/.*/g))].flatMap((path) => {
    const { real, file } = followLinks(path)
    return file?.isSocket() ? real : []
  })

const flagsOf = ({ type, path, from = path }: Mount): readonly string[] =>
  type === 'read' || type === 'write'
    ? [type === 'read' ? '--ro-bind' : '--bind', from, path]
    : ['--tmpfs', path]

/**
 * bubblewrap's arguments for these mounts. A deeper mount lies over a shallower one, and of two at
 * one path the later counts. One for a path that does not exist is left out.
 */
export const mountArguments = (
  given: readonly Mount[],
  env: Environment,
  followLinks = linkFollower(),
): readonly string[] => {
  const all = [...privateFolders(env).map((path): Mount => ({ type: 'scratch', path })), ...given]
  const found = all
    .map((mount) => ({ mount, ...followLinks(mount.path) }))
    .filter(
      ({ mount: { type, from }, file }) => type === 'scratch' || (from ? existsSync(from) : file),
    )
  // Inside a writable folder, the agent decides where a path leads.
  const writable = found.filter(({ mount }) => mount.type === 'write')
  const isAgents = (path: string): boolean => writable.some(({ real }) => isBelow(real, path))
  const safe = found.filter(({ mount, real, links }) =>
    mount.from
      ? true
      : !links.some(({ path }) => isAgents(path)) && !(mount.type !== 'hide' && isAgents(real)),
  )
  const byPath = new Map(safe.map(({ mount, real }) => [real, { ...mount, path: real }]))
  const mounts = [...byPath.values()].sort((a, b) => a.path.length - b.path.length)

  const around = (path: string): Mount => mounts.findLast((it) => isBelow(it.path, path)) ?? MACHINE
  const typeAround = (path: string): Mount['type'] => around(path).type
  // Each mount takes bubblewrap longer than the one before.
  const addsNothing = (mount: Mount): boolean =>
    [mount, around(mount.path)].every(({ type, from }) => type === 'read' && !from) &&
    !/^\/(dev|proc)(\/|$)/.test(mount.path)
  const links = new Map(safe.flatMap((it) => it.links).map((it) => [it.path, it.target]))
  return [
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...mounts.filter((mount) => !addsNothing(mount)).flatMap(flagsOf),
    ...[...links]
      .filter(([path]) => ['hide', 'scratch'].includes(typeAround(path)))
      .flatMap(([path, target]) => ['--symlink', target, path]),
    ...listeningSockets(followLinks)
      .filter((path) => typeAround(path) === 'read' && !byPath.has(path))
      .flatMap((path) => ['--ro-bind', '/dev/null', path]),
    ...mounts.flatMap(({ type, path }) => (type === 'hide' ? ['--remount-ro', path] : [])),
  ]
}
