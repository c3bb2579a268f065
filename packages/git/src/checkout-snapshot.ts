// Copies the uncommitted work in the user's checkout into a snapshot. The checkout is only read.
import { join } from 'node:path'
import { withGit, type Git } from './command.js'
import { commitOf, commitTree, emptyBase, pinCommit } from './commits.js'
import { Refusal, type GitTask } from './error.js'
import { mergeHeadOf, snapshotMessage, unmergedInIndex } from './merge-state.js'
import { withScratchFolder } from './scratch.js'
import { addAll, copyIndex, finishStaging, type StagedFiles } from './staging.js'
import { inOwnGitDir, isLinked } from './worktree.js'

/** Some programs keep worktrees inside the checkout. Their files are other work. */
const worktreesInside = async (git: Git): Promise<readonly string[]> =>
  (await git.list(['ls-files', '-z', '--others', '--exclude-standard'])).filter(
    (path) => path.endsWith('/') && isLinked(join(git.cwd, path)),
  )

/** Edits that the user has hidden from git, as with `skip-worktree`, stay out. They are often secrets. */
const readCheckoutFiles = (checkout: Git, head: string): Promise<StagedFiles> =>
  withScratchFolder(async (scratch) => {
    const index = join(scratch, 'index')
    await copyIndex(inOwnGitDir(checkout, 'index'), index)
    // A split index would write its shared part into the git folder.
    const git = checkout.with({ env: { GIT_INDEX_FILE: index }, config: ['core.splitIndex=false'] })
    const excluded = (await worktreesInside(git)).map((path) => `:(exclude,literal)${path}`)
    return finishStaging(git, { repo: git.cwd, base: head }, await addAll(git, excluded), excluded)
  })

/**
 * Commits the checkout's tracked and untracked files under `refs/baton/<refFolder>/adopted-<id>`,
 * with HEAD as the parent, and with any merge that is under way. `repo` is the checkout's top folder.
 * A worktree whose base is that HEAD gets the files from `restoreWorktree`.
 */
export const snapshotCheckout = (
  repo: string,
  refFolder: string,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(repo, signal, async (git) => {
    const gitDir = await git.output(['rev-parse', '--absolute-git-dir'])
    const checkout = git.with({ env: { GIT_DIR: gitDir, GIT_WORK_TREE: repo } })
    const head = (await commitOf(git, 'HEAD')) ?? (await emptyBase(git))
    const { tree, skipped } = await readCheckoutFiles(checkout, head)
    if (skipped)
      throw new Refusal('unreadable', `git cannot read all of the files in ${repo}. ${skipped}`)
    const mergeHead = mergeHeadOf(checkout)
    const name = `${refFolder}/adopted`
    const message = snapshotMessage(name, mergeHead ? await unmergedInIndex(git) : [])
    return pinCommit(git, name, await commitTree(git, tree, [head, mergeHead], message))
  })
