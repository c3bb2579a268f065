// Removes a worktree's folder, once git has its files.
import { existsSync } from 'node:fs'
import { extname, resolve } from 'node:path'
import { withGit, type Git } from './command.js'
import { attempt, type GitTask } from './error.js'
import { removeFolder } from './link.js'
import { commitFiles } from './worktree-files.js'
import { gitInWorktree, isLinked, isSymlink, isUpToDate, type Worktree } from './worktree.js'

const PATHS_NAMED = 10
const GITLINK_MODE = '160000 '

interface ArchivedFiles {
  /** The worktree's last snapshot. */
  readonly snapshot: string | null
  /** The ref from which the user can get the files back. */
  readonly keptRef: string | null
  /** False when the folder holds something that git does not. */
  readonly removable: boolean
  /** Tells the user where the files are. */
  readonly detail: string
}

/** What a snapshot lacks: the files of nested repositories and submodules, and any that git could not read. */
const pathsMissingFrom = async (git: Git, snapshot: string): Promise<readonly string[]> => {
  const entries = await git.list(['ls-tree', '-r', '-z', snapshot])
  const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1)
  const nested = entries
    .filter((entry) => entry.startsWith(GITLINK_MODE))
    .map(pathOf)
    .filter((path) => existsSync(resolve(git.cwd, path, '.git')))
  const saved = new Set(entries.map(pathOf))
  // Of an untracked repository, git lists only the folder, with a slash.
  const untracked = await git.list(['ls-files', '-z', '--others', '--exclude-standard'])
  const missed = untracked.filter((path) => !saved.has(path)).map((path) => path.replace(/\/$/, ''))
  return [...new Set([...nested, ...missed])]
}

/**
 * Puts a worktree's files under `refs/baton/<refFolder>/kept`, and says whether its folder may be
 * removed. A detached worktree's ref ends as its folder does: `kept.2` for `name.2`.
 */
export const archiveWorktree = (worktree: Worktree, signal: AbortSignal): GitTask<ArchivedFiles> =>
  withGit(worktree.repo, signal, async (git) => {
    const { repo, path, branch, base, refFolder } = worktree
    const hasFolder = existsSync(path) && !isSymlink(path)
    if (hasFolder && !isLinked(path)) {
      const detail = `Its files stay in ${path}, which git no longer knows as a worktree.`
      return { snapshot: null, keptRef: null, removable: false, detail }
    }
    const wasUpToDate = isUpToDate(worktree)
    const inWorktree = gitInWorktree(path, signal)
    const ofFolder = hasFolder ? await commitFiles(inWorktree, `${refFolder}/last`) : null
    const snapshot = wasUpToDate ? ofFolder : worktree.snapshot
    const keptRef = `refs/baton/${refFolder}/kept${branch ? '' : extname(path)}`
    const kept = existsSync(repo) ? await git.run(['update-ref', keptRef, snapshot ?? base]) : null
    if (kept?.code !== 0) {
      const detail = hasFolder ? `Its files stay in ${path}.` : 'Its files were already gone.'
      return { snapshot, keptRef: null, removable: !hasFolder, detail }
    }
    const missing = ofFolder ? await pathsMissingFrom(inWorktree, ofFolder) : []
    const detail =
      missing.length > 0
        ? `Its files stay in ${path}, because git cannot keep all of them: ${missing.slice(0, PATHS_NAMED).join(', ')}.`
        : `Its files are kept in ${repo}, except those that git ignores. To get them back, run: git branch restored ${keptRef}`
    return { snapshot, keptRef, removable: missing.length === 0, detail }
  })

/** Deletes the folder with all that is in it, and git's note of it. The branch and snapshots stay. */
export const removeWorktree = (worktree: Worktree, signal: AbortSignal): GitTask<void> =>
  attempt(signal, () => removeFolder(worktree, signal))
