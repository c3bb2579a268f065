import { existsSync, lstatSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'

/** Follows links as far as the path exists. Null for a link that leads nowhere. */
const realPathOf = (path: string): string | null => {
  if (existsSync(path)) return realpathSync.native(path)
  if (lstatSync(path, { throwIfNoEntry: false }) || basename(path) === '..') return null
  const parent = realPathOf(dirname(path))
  return parent && join(parent, basename(path))
}

/** Follows links. `.git` counts as outside, since its files decide which programs git runs. */
export const isInsideWorktree = (worktree: string, path: string): boolean => {
  try {
    const real = realPathOf(isAbsolute(path) ? path : `${worktree}${sep}${path}`)
    const parts = real === null ? ['..'] : relative(realpathSync.native(worktree), real).split(sep)
    return parts[0] !== '..' && !parts.some((part) => part.toLowerCase() === '.git')
  } catch {
    return false
  }
}
