// One worktree of a task, and what its folder knows of itself.
import { appendFileSync, existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Environment } from '@baton/process'
import { findSide, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

export interface Site {
  readonly taskId: string
  readonly repo: string
  readonly path: string
  /** Null for a side, whose HEAD is detached. */
  readonly branch: string | null
  readonly base: string
  /** Its latest snapshot on record. */
  readonly snapshot: string | null
}

/** Null until the task has a worktree. */
export const siteOf = (
  { id: taskId, repo, files, worktreeRoot }: TaskState,
  name: string | null = null,
): Site | null => {
  const { worktree, base, snapshot, sides } = files
  if (!worktree || !base) return null
  const path = worktreeRoot ? join(worktreeRoot, basename(worktree.path)) : worktree.path
  const own = { taskId, repo, path, branch: worktree.branch, base: base.commit, snapshot }
  const side = findSide(files, name)
  return side
    ? {
        ...own,
        path: `${own.path}.${sides.indexOf(side) + 1}`,
        branch: null,
        snapshot: side.snapshot,
      }
    : own
}

/** If an agent deletes its `.git` file, git must not go on to a repository further up. */
export const confinedTo = (worktree: string): Environment => ({
  GIT_CEILING_DIRECTORIES: dirname(worktree),
})

const readOrEmpty = (path: string): string =>
  E.getOrElse(() => '')(E.tryCatch(() => readFileSync(path, 'utf8'), String))

export const isLink = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false

/** git's own folder for a worktree. Null once an agent has deleted or replaced the folder or its `.git`. */
const findGitDir = (path: string): string | null => {
  const target = isLink(path)
    ? undefined
    : /^gitdir: (.*)/.exec(readOrEmpty(join(path, '.git')))?.[1]
  return target !== undefined && existsSync(resolve(path, target)) ? resolve(path, target) : null
}

export const isIntact = (path: string): boolean => findGitDir(path) !== null

export const inGitDir = (path: string, name: string): string => {
  const gitDir = findGitDir(path)
  if (!gitDir) throw new Error(`${path} is no longer a git worktree.`)
  return join(gitDir, name)
}

const HELD = 'baton-snapshots'

/**
 * The snapshots that the folder's files have been since they were last set. Any other was made
 * elsewhere, by a merge or on another machine, and the folder is behind it.
 */
export const heldIn = (path: string): readonly string[] =>
  isIntact(path) ? readOrEmpty(inGitDir(path, HELD)).split('\n').filter(Boolean) : []

export const noteHeld = (path: string, commit: string, how: 'also' | 'only'): void =>
  (how === 'also' ? appendFileSync : writeFileSync)(inGitDir(path, HELD), `${commit}\n`)

/** Whether the folder has the files on record, or later ones. */
export const isCurrent = ({ path, snapshot, base }: Site): boolean =>
  heldIn(path).includes(snapshot ?? base)

const COPIED = 'baton-copied'

/** What came from the user's checkout by `copy`. It may be secret, so no snapshot holds it. */
export const copiedInto = (path: string): string => readOrEmpty(inGitDir(path, COPIED))

export const noteCopied = (path: string, name: string): void =>
  appendFileSync(inGitDir(path, COPIED), `${name}\0`)
