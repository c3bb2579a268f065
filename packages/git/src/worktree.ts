// A worktree, and the notes that Baton keeps about it in its git folder.
import {
  appendFileSync,
  existsSync,
  lstatSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import { gitIn, type Git } from './command.js'
import { findSandboxFolder, type SandboxFolder } from './sandbox-folder.js'
import { guarded } from './sandbox-guard.js'

/** What the caller has recorded about a worktree. Its folder can be made again from this. */
export interface Worktree {
  readonly repo: string
  readonly path: string
  /** Null where HEAD is detached. */
  readonly branch: string | null
  /** The commit that the work began from. */
  readonly base: string
  /** The latest snapshot that the caller has recorded. */
  readonly snapshot: string | null
  /** Its snapshots are kept under `refs/baton/<refFolder>/`. */
  readonly refFolder: string
  /** Whether its files may have been written in a sandbox. Its folder must then be two deep in the data folder. */
  readonly isSandboxed?: boolean
}

/** If the worktree's `.git` file is deleted, this git does not go on to a repository further up. */
export const gitInWorktree = (path: string, signal: AbortSignal): Git =>
  intoWorktree(gitIn(path, signal), path)

/** As `gitInWorktree`, with the variables and settings of another git. */
export const intoWorktree = (git: Git, path: string): Git => {
  const [inside, folder] = [intoFolder(git, path), findSandboxFolder(path)]
  return folder ? guarded(inside, folder, () => findGitDir(path)) : inside
}

export const intoFolder = (git: Git, path: string): Git =>
  git.with({ cwd: path, env: { GIT_CEILING_DIRECTORIES: dirname(path) } })

/** Empty for anything but a plain file, since reading a pipe would never end. */
export const readOrEmpty = (path: string): string =>
  E.getOrElse(() => '')(
    E.tryCatch(() => (lstatSync(path).isFile() ? readFileSync(path, 'utf8') : ''), String),
  )

export const isSymlink = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false

/** git's own folder for a worktree. Null once the worktree or its `.git` is deleted or replaced. */
const findGitDir = (path: string): string | null => {
  if (isSymlink(path)) return null
  const target = /^gitdir: (.*)/.exec(readOrEmpty(join(path, '.git')))?.[1]
  if (target === undefined || !existsSync(resolve(path, target))) return null
  const [gitDir, folder] = [resolve(path, target), findSandboxFolder(path)]
  // After a sandbox, the repository must confirm what the file says.
  const isConfirmed = ({ gitFolder }: SandboxFolder): boolean =>
    dirname(gitDir) === join(gitFolder, 'worktrees') &&
    resolve(gitDir, readOrEmpty(join(gitDir, 'gitdir')).trimEnd()) ===
      join(realpathSync.native(path), '.git')
  return !folder || isConfirmed(folder) ? gitDir : null
}

/** Whether git knows the folder as a worktree. */
export const isLinked = (path: string): boolean => findGitDir(path) !== null

export const inGitDir = (path: string, name: string): string => {
  const gitDir = findGitDir(path)
  if (!gitDir) throw new Error(`${path} is no longer a git worktree.`)
  return join(gitDir, name)
}

/** As `inGitDir` for a git's folder. That may be the user's checkout, if the git has a `GIT_DIR`. */
export const inOwnGitDir = ({ cwd, env }: Git, name: string): string =>
  env.GIT_DIR ? join(env.GIT_DIR, name) : inGitDir(cwd, name)

const LOCAL_SNAPSHOTS = 'baton-snapshots'

/** The commit that the folder's files were last set to, and each snapshot taken of them since. */
export const localSnapshots = (path: string): readonly string[] =>
  isLinked(path) ? readOrEmpty(inGitDir(path, LOCAL_SNAPSHOTS)).split('\n').filter(Boolean) : []

export const addLocalSnapshot = (path: string, commit: string): void =>
  appendFileSync(inGitDir(path, LOCAL_SNAPSHOTS), `${commit}\n`)

export const markUpToDate = ({ path, snapshot, base }: Worktree): void =>
  writeFileSync(inGitDir(path, LOCAL_SNAPSHOTS), `${snapshot ?? base}\n`)

/**
 * Whether the folder has the recorded snapshot's files, or later edits of them. It is false when
 * the folder is missing, or when that snapshot was made elsewhere: by a merge, or on another machine.
 */
export const isUpToDate = ({ path, snapshot, base }: Worktree): boolean =>
  localSnapshots(path).includes(snapshot ?? base)

const COPIED_PATHS = 'baton-copied'

/** The paths that were copied from the user's checkout. They may be secret, so no snapshot has them. */
export const copiedPaths = (git: Git): readonly string[] =>
  readOrEmpty(inOwnGitDir(git, COPIED_PATHS)).split('\0').filter(Boolean)

export const addCopiedPath = (path: string, name: string): void =>
  appendFileSync(inGitDir(path, COPIED_PATHS), `${name}\0`)
