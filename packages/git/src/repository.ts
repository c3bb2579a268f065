// Finds, makes and describes repositories on this machine.
import { existsSync } from 'node:fs'
import { mkdir, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, relative, resolve } from 'node:path'
import { gitIn, inRepository, linesOf, withGit, type Git } from './command.js'
import { batonIdentity, commitOf, currentBranch, tipOf } from './commits.js'
import { attempt, type GitTask } from './error.js'
import { repositoryQueue } from './queues.js'

const FILES_NAMED = 20

/** The absolute form of a path as people type it: relative, or beginning with `~`. */
export const expandPath = (path: string): string =>
  resolve(path.replace(/^~(?=$|\/)/, () => homedir()))

/** The top folder of the repository that holds a typed path. If none does, `failed` says what to do. */
export const findRepository = (typed: string, signal: AbortSignal): GitTask<string> =>
  attempt(signal, async () => {
    const path = expandPath(typed)
    const info = await stat(path).catch(() => null)
    if (!info) throw new Error(`The folder ${path} does not exist. Choose a git repository.`)
    if (!info.isDirectory())
      throw new Error(`${path} is a file. Choose the folder of a git repository.`)
    const { code, stdout, stderr } = await gitIn(path, signal).run(['rev-parse', '--show-toplevel'])
    if (code === 0) return realpath(stdout.replace(/\n$/, ''))
    const [firstLine = ''] = stderr.trim().split(/\s*\n/)
    throw new Error(
      stderr.includes('not a git repository')
        ? `${path} is not a git repository. Run "git init" there, or choose another folder.`
        : `git cannot work in ${path} (${firstLine}). Choose a repository's checkout.`,
      { cause: stderr },
    )
  })

/** Where a typed path lies inside the repository at `top`. Null for the top itself, and for a URL. */
export const folderWithin = async (top: string, typed: string): Promise<string | null> => {
  const folder = relative(top, await realpath(expandPath(typed)).catch(() => top))
  return folder === '' || folder.startsWith('..') ? null : folder
}

/** `git init` makes the object store last, so an interrupted one gives false and is run again. */
export const isInitialized = (gitDir: string): boolean =>
  existsSync(join(gitDir, 'objects', 'info'))

/** Makes the folder a repository on the branch `main`, unless it is one already. Gives `path`. */
export const initRepository = (path: string, signal: AbortSignal): GitTask<string> =>
  attempt(signal, async () => {
    const git = gitIn(path, signal)
    const init = async (): Promise<void> => {
      await mkdir(path, { recursive: true })
      if (!isInitialized(join(path, '.git')))
        await git.output(['init', '--quiet', '--initial-branch=main'])
    }
    await repositoryQueue(path, init, signal)
    return path
  })

/** Commits all that git does not ignore to the checkout's branch, in Baton's name. */
export const commitAllFiles = inRepository(async (git, message: string) => {
  await git.output(['add', '--all'])
  await git.output(['commit', '--quiet', '--no-gpg-sign', '-m', message], { env: batonIdentity })
})

/** How many files are changed or untracked, and the first twenty of them. */
export interface Uncommitted {
  readonly count: number
  readonly files: readonly string[]
}

interface Checkout {
  /** Null while HEAD is detached. */
  readonly branch: string | null
  /** Null in a repository that has no commit yet. */
  readonly head: string | null
  readonly uncommitted: Uncommitted
}

export const uncommittedFiles = async (git: Git, ...flags: string[]): Promise<string[]> => {
  const entries = await git.list(['status', '--porcelain', '-z', '--no-renames', ...flags])
  return entries.map((entry) => entry.slice('XY '.length))
}

export const readCheckout = async (git: Git): Promise<Checkout> => {
  const [branch, head, files] = await Promise.all([
    currentBranch(git),
    commitOf(git, 'HEAD'),
    uncommittedFiles(git),
  ])
  return { branch, head, uncommitted: { count: files.length, files: files.slice(0, FILES_NAMED) } }
}

/** What a checkout is on, and what is uncommitted in it. */
export const inspectCheckout = (repo: string, signal: AbortSignal): GitTask<Checkout> =>
  withGit(repo, signal, readCheckout)

/** All local branches but those under `baton/`, the most recently committed to first. */
export const listBranches = (repo: string, signal: AbortSignal): GitTask<readonly string[]> =>
  withGit(repo, signal, async (git) => {
    const format = ['--sort=-committerdate', '--format=%(refname:lstrip=2)']
    const names = linesOf(await git.output(['for-each-ref', ...format, 'refs/heads']))
    return names.filter((name) => !name.startsWith('baton/'))
  })

export interface BranchTip {
  readonly branch: string
  /** Null for the checked-out branch of a repository that has no commit yet. */
  readonly tip: string | null
}

/** The local branch with exactly this name, or null. */
export const findBranch = inRepository(async (git, branch: string): Promise<BranchTip | null> => {
  const tip = await tipOf(git, branch)
  return tip || (await currentBranch(git)) === branch ? { branch, tip } : null
})

type BranchSince = Readonly<Record<'branch' | 'since', string>>

/** The name that the reflog says a branch was given after `since`, an ISO time. Null if it kept its name. */
export const findRenamedBranch = inRepository(async (git, { branch, since }: BranchSince) => {
  const reflogs = ['log', '--walk-reflogs', '--branches', '--date=unix', '--format=%gd']
  const renames = ['--fixed-strings', `--grep-reflog=renamed refs/heads/${branch} to `]
  const log = (await git.outputOrNull([...reflogs, ...renames])) ?? ''
  const renamed = [...log.matchAll(/^(.*)@\{(\d+)\}$/gm)].find(
    ([, name, seconds]) => name !== branch && (Number(seconds) + 1) * 1000 > Date.parse(since),
  )
  return renamed?.[1] ?? null
})

/** A file's text on a branch. Null if the branch lacks it, or is the one that is checked out in `repo`. */
export const readFromOtherBranch = inRepository(
  async (git, { branch, path }: Record<'branch' | 'path', string>): Promise<string | null> =>
    (await currentBranch(git)) === branch
      ? null
      : git.outputOrNull(['cat-file', 'blob', `refs/heads/${branch}:${path}`]),
)
