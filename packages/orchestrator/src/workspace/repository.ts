import { existsSync } from 'node:fs'
import { mkdir, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { RepoInfo } from '@baton/shared'
import { firstLine, limits, messageOf, type Uncommitted } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { branchIn, commitOf, git, runGit } from './git.js'

const FILES_NAMED = 20

/** A path as people type it: relative, or beginning with `~`. */
export const expandPath = (path: string): string =>
  resolve(path.replace(/^~(?=$|\/)/, () => homedir()))

/** The top folder of the repository that holds `path`, or what to do about there being none. */
export const findRepository = async (typed: string): Promise<E.Either<string, string>> => {
  const path = expandPath(typed)
  const info = await stat(path).catch(() => null)
  if (!info) return E.left(`The folder ${path} does not exist. Choose a git repository.`)
  if (!info.isDirectory())
    return E.left(`${path} is a file. Choose the folder of a git repository.`)
  try {
    const { code, stdout, stderr } = await runGit(path, ['rev-parse', '--show-toplevel'])
    if (code === 0) return E.right(await realpath(stdout.replace(/\n$/, '')))
    return E.left(
      stderr.includes('not a git repository')
        ? `${path} is not a git repository. Run "git init" there, or choose another folder.`
        : `git cannot work in ${path} (${firstLine(stderr)}). Choose a repository's checkout.`,
    )
  } catch (error) {
    return E.left(messageOf(error))
  }
}

const uncommittedIn = async (repo: string): Promise<Uncommitted> => {
  const status = await git(repo, ['status', '--porcelain', '-z', '--no-renames'])
  const files = status.split('\0').flatMap((line) => (line ? line.slice(3) : []))
  return { count: files.length, files: files.slice(0, FILES_NAMED) }
}

export interface Checkout extends Omit<RepoInfo, 'trusted' | 'hasSettings' | 'branches'> {
  readonly head: string | null
}

export const inspectCheckout = async (path: string): Promise<Checkout> => {
  const [branch, head, uncommitted] = await Promise.all([
    branchIn(path),
    commitOf(path, 'HEAD'),
    uncommittedIn(path),
  ])
  return { path, branch, head, hasCommits: head !== null, uncommitted }
}

export const branchesOf = async (repo: string): Promise<readonly string[]> =>
  (
    await git(repo, [
      'for-each-ref',
      '--sort=-committerdate',
      '--format=%(refname:lstrip=2)',
      'refs/heads',
    ])
  )
    .split('\n')
    .filter((name) => name !== '' && !name.startsWith('baton/'))
    .slice(0, limits.pageItems)

/** The empty repository for tasks that have no other. */
export const scratchRepository = async (path: string): Promise<string> => {
  await mkdir(path, { recursive: true })
  if (!existsSync(join(path, '.git'))) await git(path, ['init', '--quiet', '--initial-branch=main'])
  return path
}

const settingsNames = [
  '.baton',
  '.claude',
  '.mcp.json',
  '.codex',
  '.gemini',
  '.opencode',
  'opencode.json',
  'opencode.jsonc',
]

export const hasSettings = (repo: string): boolean =>
  settingsNames.some((name) => existsSync(join(repo, name)))
