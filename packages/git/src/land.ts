// Moves a branch to a prepared merge: in the user's repository, or on the remote of a clone.
import { withLockedCheckout, writeMergedFiles, type LockedCheckout } from './checkout-lock.js'
import {
  checkFilesCanMove,
  checkNotBusy,
  checkNothingInTheWay,
  findCheckout,
  isStaged,
} from './checkout.js'
import type { BranchMove } from './checkout.js'
import type { Repositories } from './clones.js'
import { commandError, inRepository, withGit, type Git } from './command.js'
import { currentBranch, emptyTree, isAncestor, tipOf } from './commits.js'
import { Refusal, type GitTask } from './error.js'
import { pushLfsObjects } from './lfs.js'

const isOnBranch = (git: Git, { branch, commit }: BranchMove): Promise<boolean> =>
  isAncestor(git, commit, `refs/heads/${branch}`)

/** Runs `use` with the branch's checkout locked, or with null if the branch is checked out nowhere. */
const withCheckoutOf = async (
  git: Git,
  move: BranchMove,
  use: (locked: LockedCheckout | null) => Promise<void>,
): Promise<void> => {
  const path = await findCheckout(git, move.branch)
  if (!path) return use(null)
  await withLockedCheckout(git.with({ cwd: path }), move, async (locked) => {
    if ((await currentBranch(locked.git)) !== move.branch)
      throw new Refusal('overtaken', `${path} left ${move.branch} during the merge. Merge again.`)
    await use(locked)
  })
}

const startOf = async (git: Git, { parent }: BranchMove): Promise<string> =>
  parent ?? emptyTree(git)

/** Refuses if the user's work is in the way. If the branch has moved meanwhile, `landMerge` will say so. */
export const checkCanLand = (git: Git, move: BranchMove): Promise<void> =>
  withCheckoutOf(git, move, async (locked) => {
    await checkNotBusy(git, move.branch)
    if (locked && (await tipOf(git, move.branch)) === move.parent)
      await checkFilesCanMove(locked.git, await startOf(git, move), move.commit)
  })

/** As `checkCanLand`, but less thorough. It takes no lock, so it can be asked again and again while the user works. */
export const checkWayIsClear = inRepository(async (git, move: BranchMove): Promise<void> => {
  await checkNotBusy(git, move.branch)
  const cwd = await findCheckout(git, move.branch)
  if (cwd && (await tipOf(git, move.branch)) === move.parent)
    await checkNothingInTheWay(git.with({ cwd }), await startOf(git, move), move.commit)
})

/** The files go first and the branch second. If either fails, `withLockedCheckout` puts the files back. */
const moveLocalBranch = (git: Git, move: BranchMove): Promise<void> =>
  withCheckoutOf(git, move, async (locked) => {
    const { branch, parent, commit } = move
    const overtaken = new Refusal('overtaken', `${branch} moved during the merge. Merge again.`)
    if (await isOnBranch(git, move)) return
    if ((await tipOf(git, branch)) !== parent) throw overtaken
    await checkNotBusy(git, branch)
    const from = await startOf(git, move)
    if (locked && !(await isStaged(locked.git, from, commit))) {
      await checkFilesCanMove(locked.git, from, commit)
      await writeMergedFiles(locked, from, commit)
    }
    // From here a cancel comes too late, and the answer must say whether the branch has moved.
    const last = (locked?.git ?? git).with({ signal: new AbortController().signal })
    const moved = await last.run([
      'update-ref',
      '-m',
      'baton: merge',
      `refs/heads/${branch}`,
      commit,
      parent ?? '',
    ])
    if (moved.code === 0 || (await isOnBranch(last, move))) return
    throw (await tipOf(last, branch)) === parent
      ? commandError(`git could not move ${branch}:`, moved)
      : overtaken
  })

const moveRemoteBranch = async (git: Git, repos: Repositories, move: BranchMove): Promise<void> => {
  const { branch, parent, commit } = move
  await pushLfsObjects(git, 'origin', commit)
  const ref = `refs/heads/${branch}`
  // A plain push would also go through where the branch has been moved back, and undo that.
  const fromParent = `--force-with-lease=${ref}:${parent ?? ''}`
  const pushed = await git.run(['push', '--quiet', fromParent, 'origin', `${commit}:${ref}`])
  // A fetch that fails leaves the clone behind until the next one, and does not undo the push.
  await repos.refresh(git.cwd, git.signal)()
  if (pushed.code === 0 || (await isOnBranch(git, move))) return
  if ((await tipOf(git, branch)) !== parent)
    throw new Refusal('overtaken', `${branch} had another commit pushed to it first.`)
  const error = commandError(`git could not push to ${branch}.`, pushed)
  throw /\[remote rejected\].*declined/.test(pushed.stderr)
    ? new Refusal('hook', error.message)
    : error
}

/**
 * Moves the branch and the files of its checkout, or pushes to `origin` where `repo` is a clone.
 * The reason `overtaken` means that the branch moved first, so the merge can be made again.
 * It is safe to run again after a crash or an abort, and succeeds if the first run got through.
 */
export const landMerge = (
  repos: Repositories,
  repo: string,
  move: BranchMove,
  signal: AbortSignal,
): GitTask<void> =>
  withGit(repo, signal, (git) =>
    repos.isClone(repo) ? moveRemoteBranch(git, repos, move) : moveLocalBranch(git, move),
  )
