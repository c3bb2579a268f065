import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { copyFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Environment } from '@baton/process'
import { askGit, commitOf, commitTree, git, listGit, runGit } from './git.js'
import { confinedTo, copiedInto, inGitDir, noteHeld } from './site.js'

/**
 * Starting from the worktree's own index spares hashing the files that have not changed. The copy
 * keeps the index's time, by which git knows which of its entries are too fresh to trust.
 */
const copyIndex = async (index: string, copy: string): Promise<void> => {
  const info = await stat(index).catch(() => null)
  if (!info) return
  await copyFile(index, copy)
  await utimes(copy, info.atime, Math.floor(info.mtimeMs / 1000))
}

const FRESH = 'baton-fresh-index'

/** git reads every file that is as new as the index, until the index is written in a later second. */
const ageIndex = async (worktree: string): Promise<void> => {
  const made = await stat(inGitDir(worktree, FRESH)).catch(() => null)
  if (!made || Date.now() - made.mtimeMs < 1000) return
  await runGit(worktree, ['update-index', '-q', '--refresh'], confinedTo(worktree))
  await rm(inGitDir(worktree, FRESH), { force: true })
}

type IndexEnvironment = Environment & { readonly GIT_INDEX_FILE: string }

const withOwnIndex = async <A>(
  worktree: string,
  use: (env: IndexEnvironment) => Promise<A>,
): Promise<A> => {
  const env = {
    ...confinedTo(worktree),
    GIT_INDEX_FILE: inGitDir(worktree, `index.baton-${randomUUID()}`),
  }
  return use(env).finally(() => rm(env.GIT_INDEX_FILE, { force: true }))
}

const addAll = async (
  worktree: string,
  env: IndexEnvironment,
  signal?: AbortSignal,
): Promise<void> => {
  await copyIndex(inGitDir(worktree, 'index'), env.GIT_INDEX_FILE)
  // Code 1 means that some path could not be added, such as a nested repository with no commit.
  const { code, stderr } = await runGit(
    worktree,
    ['add', '--all', '--sparse', '--ignore-errors'],
    env,
    signal,
  )
  if ((code !== 0 && code !== 1) || /No space left|quota exceeded|File too large/.test(stderr))
    throw new Error(`git add failed: ${stderr.trim()}`)
  const input = copiedInto(worktree)
  const unstage = [
    'rm',
    '-rfq',
    '--cached',
    '--ignore-unmatch',
    '--pathspec-from-file=-',
    '--pathspec-file-nul',
  ]
  if (input) await git(worktree, unstage, { ...env, GIT_LITERAL_PATHSPECS: '1' }, signal, { input })
}

/** The tree of the tracked and untracked files as they are now. The real index is not touched. */
export const currentTree = (worktree: string, signal?: AbortSignal): Promise<string> =>
  withOwnIndex(worktree, async (env) => {
    await addAll(worktree, env, signal)
    return git(worktree, ['write-tree'], env)
  })

/** Makes the tracked and untracked files those of a commit. Ignored ones and the real index stay. */
export const setFiles = (
  worktree: string,
  commit: string,
  signal?: AbortSignal,
): Promise<unknown> =>
  withOwnIndex(worktree, async (env) => {
    await addAll(worktree, env, signal)
    return git(worktree, ['read-tree', '--reset', '-u', commit], env, signal)
  })

/** Gives a worktree that has no index one for its HEAD, all at once, and the files too if asked. */
export const beginIndex = (
  worktree: string,
  withFiles: boolean,
  signal?: AbortSignal,
): Promise<void> =>
  withOwnIndex(worktree, async (env) => {
    await git(worktree, ['read-tree', '--reset', ...(withFiles ? ['-u'] : []), 'HEAD'], env, signal)
    await rename(env.GIT_INDEX_FILE, inGitDir(worktree, 'index'))
    await writeFile(inGitDir(worktree, FRESH), '')
  })

/** Keeps a commit for good, under a name that no other can take from it. */
export const keep = async (repo: string, name: string, commit: string): Promise<string> => {
  await git(repo, ['update-ref', `refs/baton/${name}-${commit.slice(0, 12)}`, commit])
  return commit
}

/** Commits the files under `refs/baton/`, moving no branch. Where nothing has changed since `last`, it gives that. */
export const takeSnapshot = async (
  worktree: string,
  name: string,
  signal?: AbortSignal,
  last: string | null = null,
): Promise<string> => {
  const env = confinedTo(worktree)
  await ageIndex(worktree)
  const [tree, known] = await Promise.all([
    currentTree(worktree, signal),
    last && askGit(worktree, ['rev-parse', 'HEAD^{commit}', `${last}^{tree}`, `${last}^`], env),
  ])
  const head = known ? known.split('\n')[0] : await commitOf(worktree, 'HEAD', env)
  if (last && known === `${head}\n${tree}\n${head}`) return last
  const commit = await commitTree(worktree, tree, head ? [head] : [], `Snapshot ${name}`, env)
  noteHeld(worktree, commit, 'also')
  return keep(worktree, name, commit)
}

/** What a snapshot lacks: the files of nested repositories and submodules, and any it could not read. */
export const unkeptPaths = async (
  worktree: string,
  snapshot: string,
): Promise<readonly string[]> => {
  const list = (...args: readonly string[]): Promise<readonly string[]> =>
    listGit(worktree, args, confinedTo(worktree))
  const entries = await list('ls-tree', '-r', '-z', snapshot)
  const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1)
  const links = entries.filter((entry) => entry.startsWith('160000 ')).map(pathOf)
  const kept = new Set(entries.map(pathOf))
  // Of an untracked repository, git lists only the folder, with a slash.
  const untracked = await list('ls-files', '-z', '--others', '--exclude-standard')
  const missed = untracked.filter((path) => !kept.has(path)).map((path) => path.replace(/\/$/, ''))
  return [
    ...new Set([...links.filter((path) => existsSync(resolve(worktree, path, '.git'))), ...missed]),
  ]
}
