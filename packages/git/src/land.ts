// Moves a branch to a prepared merge: in the user's repository, or on the remote of a clone.
import { withGracePeriod } from '@baton/process'
import { checkCanMove, switchFiles, type BranchMove } from './checkout.js'
import type { Repositories } from './clones.js'
import { commandError, gitIn, withGit, type Git } from './command.js'
import { emptyTree, isAncestor, tipOf } from './commits.js'
import { Refusal, type GitTask } from './error.js'

/** How long git may go on writing the user's files after an abort. */
const FINISH_WRITING_MS = 3000

const isOnBranch = (git: Git, { branch, commit }: BranchMove): Promise<boolean> =>
  isAncestor(git, commit, `refs/heads/${branch}`)

/** The files go first and the branch second. If the branch cannot follow, the files go back. */
const writeMove = async (git: Git, checkout: Git | null, move: BranchMove): Promise<void> => {
  const { branch, parent, commit } = move
  const from = parent ?? (await emptyTree(git))
  if (checkout) await switchFiles(gitIn(checkout.cwd, git.signal), from, commit)
  const ref = `refs/heads/${branch}`
  const updated = await git.run(['update-ref', '-m', 'baton: merge', ref, commit, parent ?? ''])
  if (updated.code === 0 || (await isOnBranch(git, move))) return
  if (checkout) await switchFiles(gitIn(checkout.cwd, git.signal), commit, from)
  throw commandError(`git could not move ${branch}:`, updated)
}

const moveLocalBranch = async (git: Git, move: BranchMove): Promise<void> => {
  if (await isOnBranch(git, move)) return
  if ((await tipOf(git, move.branch)) !== move.parent)
    throw new Refusal('checkout', `${move.branch} moved during the merge. Merge again.`)
  const checkout = await checkCanMove(git, move)
  await withGracePeriod(git.signal, FINISH_WRITING_MS, (late) =>
    writeMove(gitIn(git.cwd, late), checkout, move),
  )
}

const moveRemoteBranch = async (git: Git, repos: Repositories, move: BranchMove): Promise<void> => {
  const { branch, parent, commit } = move
  const pushed = await git.run(['push', '--quiet', 'origin', `${commit}:refs/heads/${branch}`])
  // A fetch that fails leaves the clone behind until the next one, and does not undo the push.
  await repos.refresh(git.cwd, git.signal)()
  if (pushed.code === 0 || (await isOnBranch(git, move))) return
  throw (await tipOf(git, branch)) === parent
    ? commandError(`git could not push to ${branch}.`, pushed)
    : new Refusal('overtaken', `${branch} had another commit pushed to it first.`)
}

/**
 * Moves the branch and the files of its checkout, or pushes to `origin` where `repo` is a clone.
 * The reason `overtaken` means that the remote's branch moved first, so the merge can be made again.
 *
 * It is safe to run again after a crash or an abort, and succeeds if the first run got through.
 * Once it is writing the user's files, an abort leaves it three seconds to finish.
 * If git has to be ended after that, the files that it wrote stay, and the next run is refused.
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
