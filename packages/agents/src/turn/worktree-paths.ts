import { existsSync, lstatSync, realpathSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'

/** Follows links as far as the path exists. Null for a link that leads nowhere, or a path that cannot exist. */
export const realPathOf = (path: string): string | null => {
  try {
    if (existsSync(path)) return realpathSync.native(path)
    if (lstatSync(path, { throwIfNoEntry: false }) || basename(path) === '..') return null
    const parent = realPathOf(dirname(path))
    return parent && join(parent, basename(path))
  } catch {
    return null
  }
}

/** Follows links. `.git` counts as outside, since its files decide which programs git runs. */
export const isInsideWorktree = (worktree: string, path: string): boolean => {
  const real = realPathOf(isAbsolute(path) ? path : `${worktree}${sep}${path}`)
  const top = realPathOf(worktree)
  const parts = real === null || top === null ? ['..'] : relative(top, real).split(sep)
  return parts[0] !== '..' && !parts.some((part) => part.toLowerCase() === '.git')
}

/** The names of a folder's files, without the links and pipes that a sandboxed program could leave for Baton. */
export const plainFilesIn = async (folder: string): Promise<readonly string[]> =>
  (await readdir(folder, { withFileTypes: true }).catch(() => []))
    .filter((entry) => entry.isFile())
    .map(({ name }) => name)
