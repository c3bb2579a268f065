import { randomUUID } from 'node:crypto'
import { copyFile, rm, stat, utimes } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import type { Environment } from '@baton/agents'
import { commitOf, commitTree, git, runGit } from './git.js'
import { existsSync } from 'node:fs'

/** If an agent deletes its `.git` file, git must not go on to a repository further up. */
export const confinedTo = (worktree: string): Environment => ({
  GIT_CEILING_DIRECTORIES: dirname(worktree),
})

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

/** The tree of the tracked and untracked files as they are now. The real index is not touched. */
const currentTree = async (worktree: string, signal?: AbortSignal): Promise<string> => {
  const confined = confinedTo(worktree)
  const index = resolve(
    worktree,
    await git(worktree, ['rev-parse', '--git-path', 'index'], confined),
  )
  const env = { ...confined, GIT_INDEX_FILE: `${index}.baton-${randomUUID()}` }
  try {
    await copyIndex(index, env.GIT_INDEX_FILE)
    // Code 1 means that some path could not be added, such as a nested repository with no commit.
    const { code, stderr } = await runGit(
      worktree,
      ['add', '--all', '--sparse', '--ignore-errors'],
      env,
      signal,
    )
    if (code !== 0 && code !== 1) throw new Error(`git add failed: ${stderr.trim()}`)
    return await git(worktree, ['write-tree'], env)
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true })
  }
}

/** Commits the files under `refs/baton/<name>`, moving no branch, and gives the commit's id. */
export const takeSnapshot = async (
  worktree: string,
  name: string,
  signal?: AbortSignal,
): Promise<string> => {
  const env = confinedTo(worktree)
  const [tree, head] = await Promise.all([
    currentTree(worktree, signal),
    commitOf(worktree, 'HEAD', env),
  ])
  const commit = await commitTree(worktree, tree, head ? [head] : [], `Snapshot ${name}`, env)
  await git(worktree, ['update-ref', `refs/baton/${name}`, commit], env)
  return commit
}

/** What a snapshot lacks: the files of nested repositories and submodules, and any it could not read. */
export const unkeptPaths = async (
  worktree: string,
  snapshot: string,
): Promise<readonly string[]> => {
  const list = async (...args: readonly string[]): Promise<readonly string[]> =>
    (await git(worktree, args, confinedTo(worktree))).split('\0').filter(Boolean)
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
