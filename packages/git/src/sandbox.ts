// Opens a worktree to a sandbox, and collects what was committed there.
import { join } from 'node:path'
import type { Mount } from '@baton/process'
import { withGit } from './command.js'
import type { GitTask } from './error.js'
import { lendToSandbox, takeBackFromSandbox } from './sandbox-exchange.js'
import { createSandboxFolder, sandboxMounts } from './sandbox-git.js'
import type { Worktree } from './worktree.js'

export interface SharedWorktree {
  readonly mounts: readonly Mount[]
  /** A folder that no sandbox has as a whole, and that goes when the worktree goes. */
  readonly stateFolder: string
}

/** What a sandbox needs in order to edit the worktree, and to commit on its branch. */
export const shareWithSandbox = (
  worktree: Worktree,
  signal: AbortSignal,
): GitTask<SharedWorktree> =>
  withGit(worktree.repo, signal, async (git) => {
    const folder = await createSandboxFolder(git, worktree.path)
    const needed = (await lendToSandbox(worktree, signal)).map((path): Mount => ({
      type: 'read',
      path,
    }))
    return {
      // A checkout that is a linked worktree or a submodule is not where its git folder is.
      mounts: [
        { type: 'hide', path: worktree.repo },
        ...needed,
        ...sandboxMounts(folder, worktree.branch),
      ],
      stateFolder: join(folder.path, 'state'),
    }
  })

/** Gives why the sandbox's commits are not on the branch, or null if they are. A snapshot collects them too. */
export const collectFromSandbox = (
  worktree: Worktree,
  signal: AbortSignal,
): GitTask<string | null> =>
  withGit(worktree.repo, signal, () => takeBackFromSandbox(worktree, signal))
