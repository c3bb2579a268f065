// Removes a worktree's folder, once git has its files.
import { existsSync } from 'node:fs'
import { extname } from 'node:path'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { FOLDER, GITLINK, toEntry } from './changes.js'
import { withGit, type Git } from './command.js'
import { commitOf } from './commits.js'
import { attempt, type GitTask } from './error.js'
import { restoredBranch } from './kept.js'
import { removeFolder } from './link.js'
import { gitInNested, hasOwnCommits } from './nested.js'
import { takeBackFromSandbox } from './sandbox-exchange.js'
import { commitFiles } from './worktree-files.js'
import { gitInWorktree, isLinked, isSymlink, isUpToDate, type Worktree } from './worktree.js'

const PATHS_NAMED = 10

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

/** What a snapshot lacks: the repositories inside the folder that no remote has. */
const pathsMissingFrom = async (git: Git, snapshot: string): Promise<readonly string[]> => {
  const entries = (await git.list(['ls-tree', '-r', '-t', '-z', snapshot])).map(toEntry)
  const missing: string[] = []
  for (const { path } of entries.filter(({ mode }) => mode === FOLDER || mode === GITLINK)) {
    const nested = gitInNested(git, path)
    const isShared =
      nested && (await commitOf(nested, 'HEAD')) && !(await hasOwnCommits(nested, '--all'))
    if (nested && !isShared) missing.push(`the history of the repository ${path}`)
  }
  return missing
}

const archive = async (git: Git, worktree: Worktree): Promise<ArchivedFiles> => {
  const { repo, path, branch, base, refFolder } = worktree
  const hasFolder = existsSync(path) && !isSymlink(path)
  if (hasFolder && !isLinked(path))
    throw new Error('git no longer knows that folder as a worktree.')
  await takeBackFromSandbox(worktree, git.signal)
  const wasUpToDate = isUpToDate(worktree)
  const files = hasFolder ? await commitFiles(worktree, 'last', git.signal) : null
  const snapshot = files && wasUpToDate ? files.snapshot : worktree.snapshot
  const keptRef = `refs/baton/${refFolder}/kept${branch ? '' : extname(path)}`
  await git.output(['update-ref', keptRef, snapshot ?? base])
  const missing = files
    ? await pathsMissingFrom(gitInWorktree(path, git.signal), files.snapshot)
    : []
  const lacks = [...missing.slice(0, PATHS_NAMED), files?.skipped].filter(Boolean).join(', ')
  const command = `git branch ${restoredBranch(refFolder, snapshot ?? base)} ${keptRef}`
  const detail = lacks
    ? `Its files stay in ${path}, because git cannot keep all of them: ${lacks}. Take what you need, and then delete that folder yourself.`
    : `Its files are kept in ${repo}, except those that git ignores. To get them back, run: ${command}`
  return { snapshot, keptRef, removable: !lacks, detail }
}

/**
 * Puts a worktree's files under `refs/baton/<refFolder>/kept`, and says whether its folder may be
 * removed. If git cannot keep them, the folder stays. A detached worktree's ref ends as its folder does: `kept.2` for `name.2`.
 */
export const archiveWorktree = (worktree: Worktree, signal: AbortSignal): GitTask<ArchivedFiles> =>
  pipe(
    withGit(worktree.repo, signal, (git) => archive(git, worktree)),
    TE.orElse((error) => {
      if (error.kind === 'cancelled') return TE.left(error)
      const removable = !existsSync(worktree.path) || isSymlink(worktree.path)
      const where = removable
        ? 'Its folder was already gone.'
        : `Its files stay in ${worktree.path}.`
      return TE.right({
        snapshot: null,
        keptRef: null,
        removable,
        detail: `${where} ${error.detail}`,
      })
    }),
  )

/** Deletes the folder with all that is in it, and git's note of it. The branch and snapshots stay. */
export const removeWorktree = (worktree: Worktree, signal: AbortSignal): GitTask<void> =>
  attempt(signal, () => removeFolder(worktree, signal))
