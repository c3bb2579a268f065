// A snapshot is a commit of all a worktree's files but the ignored ones. It is on no branch.
import { withGit } from './command.js'
import { commitTree, pinCommit } from './commits.js'
import type { GitTask } from './error.js'
import { restore } from './restore.js'
import { commitFiles } from './worktree-files.js'
import type { Worktree } from './worktree.js'

/**
 * Restores the worktree as `restoreWorktree` does, and commits its files under
 * `refs/baton/<refFolder>/<label>-<id>`. Gives `worktree.snapshot` itself when nothing has changed.
 */
export const takeSnapshot = (
  worktree: Worktree,
  label: string,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(worktree.repo, signal, async () => {
    await restore(worktree, signal)
    return (await commitFiles(worktree, label, signal)).snapshot
  })

/** A snapshot with the base's files, for a worktree that has none yet. It needs no folder. */
export const snapshotBase = (
  { repo, base, refFolder }: Worktree,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(repo, signal, async (git) => {
    const commit = await commitTree(git, `${base}^{tree}`, [base], 'Snapshot at the start')
    return pinCommit(git, `${refFolder}/start`, commit)
  })
