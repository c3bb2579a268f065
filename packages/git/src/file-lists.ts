// Lists of paths: the files that a piece of work has, and those that differ between two snapshots.
import { findInCheckout } from './backups.js'
import { changedPaths, GITLINK, rawChanges } from './changes.js'
import { withGit, type Git } from './command.js'
import type { GitTask } from './error.js'
import { withSubmoduleFiles } from './look.js'
import { withScratchObjects } from './scratch.js'
import type { WorkSource } from './work.js'
import { gitInWorktree, isUpToDate, type Worktree } from './worktree.js'

interface FileSource {
  readonly repo: string
  readonly worktree: Worktree | null
  /** What is listed where the worktree has no folder, or one that is not up to date. */
  readonly commit: string
}

const listFolder = async (git: Git): Promise<readonly string[]> => {
  const flags = ['-z', '-t', '--cached', '--deleted', '--others', '--exclude-standard']
  const paths = new Set<string>()
  const missing = new Set<string>()
  // The tag `R` marks a deleted file, and `S` one that a sparse checkout may have left out.
  for (const line of await git.list(['ls-files', ...flags])) {
    const path = line.slice('H '.length).replace(/\/$/, '')
    const isMissing = line[0] === 'R' || (line[0] === 'S' && !findInCheckout(git.cwd, path))
    if (isMissing) missing.add(path)
    else paths.add(path)
  }
  return [...paths].filter((path) => !missing.has(path))
}

/**
 * The tracked and untracked files that exist and are not ignored, as sorted paths from the top of
 * the repository. A submodule or a nested repository is one path. Attachments ignore themselves.
 */
export const listFiles = (
  { repo, worktree, commit }: FileSource,
  signal: AbortSignal,
): GitTask<readonly string[]> =>
  withGit(repo, signal, async (git) => {
    const paths =
      worktree && isUpToDate(worktree)
        ? await listFolder(gitInWorktree(worktree.path, signal))
        : await git.list(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit])
    return paths.toSorted()
  })

/**
 * The paths that differ between two snapshots. A rename gives both of its paths. It runs no git for
 * equal ids, and else one, unless a submodule has changed.
 *
 * `takeSnapshot` gives the recorded snapshot itself when nothing has changed. It gives a new commit
 * with the same files when none is recorded, when HEAD has moved, and during a merge. So it takes
 * a path in this list, and not just a new id, to show that a file was edited.
 */
export const changedFiles = (
  work: WorkSource,
  from: string,
  to: string,
  signal: AbortSignal,
): GitTask<readonly string[]> =>
  withGit(work.repo, signal, async (git) => {
    const changes = from === to ? [] : await rawChanges(git, 'diff-tree', from, to)
    if (!changes.some(({ mode, old }) => mode === GITLINK || old.mode === GITLINK))
      return changes.map(({ path }) => path)
    return withScratchObjects(git, async (looking) => [
      ...(await changedPaths(looking, ...(await withSubmoduleFiles(looking, work, [from, to])))),
    ])
  })
