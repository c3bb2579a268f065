// Moves a branch to a prepared merge: in the user's repository, or on the remote of a clone.
import { withGracePeriod } from '@baton/process'
import { findCheckout, findObstacle, switchFiles } from './checkout.js'
import type { Blocked, BranchMove } from './checkout.js'
import type { Repositories } from './clones.js'
import { commandError, gitIn, withGit, type Git } from './command.js'
import { emptyTree, isAncestor, tipOf } from './commits.js'
import type { GitTask } from './error.js'

/** How long git may go on writing the user's files after an abort. */
const FINISH_WRITING_MS = 3000

export type Landing =
  | { readonly type: 'moved' }
  /** Another commit reached the branch first. Nothing changed, and the merge can be prepared again. */
  | { readonly type: 'overtaken'; readonly message: string }
  /** Its `message` names the files too. */
  | Blocked

const isOnBranch = (git: Git, { branch, commit }: BranchMove): Promise<boolean> =>
  isAncestor(git, commit, `refs/heads/${branch}`)

/** After a crash, the files in the way may be this very merge: written and staged, with the branch not moved. */
const isStagedAlready = async (git: Git, commit: string, { files }: Blocked): Promise<boolean> => {
  const differing = await git.list(['diff-index', '--cached', '-z', '--name-only', commit])
  return files.length > 0 && !files.some((file) => differing.includes(file))
}

/** The files go first and the branch second. If the branch cannot follow, the files go back. */
const writeMove = async (git: Git, checkout: string | null, move: BranchMove): Promise<Landing> => {
  const { branch, parent, commit } = move
  const from = parent ?? (await emptyTree(git))
  if (checkout) await switchFiles(gitIn(checkout, git.signal), from, commit)
  const ref = `refs/heads/${branch}`
  const updated = await git.run(['update-ref', '-m', 'baton: merge', ref, commit, parent ?? ''])
  if (updated.code === 0 || (await isOnBranch(git, move))) return { type: 'moved' }
  if (checkout) await switchFiles(gitIn(checkout, git.signal), commit, from)
  const error = commandError(`git could not move ${branch}:`, updated)
  if ((await tipOf(git, branch)) === parent) throw error
  return { type: 'overtaken', message: error.message }
}

const moveLocalBranch = async (git: Git, move: BranchMove): Promise<Landing> => {
  const { branch, parent, commit } = move
  if (await isOnBranch(git, move)) return { type: 'moved' }
  if ((await tipOf(git, branch)) !== parent)
    return { type: 'overtaken', message: `${branch} moved during the merge. Merge again.` }
  const checkout = await findCheckout(git, branch)
  if (checkout) {
    const obstacle = await findObstacle(git, move)
    if (obstacle && !(await isStagedAlready(gitIn(checkout, git.signal), commit, obstacle)))
      return { ...obstacle, message: `${obstacle.message} ${obstacle.files.join(', ')}`.trim() }
  }
  return withGracePeriod(git.signal, FINISH_WRITING_MS, (late) =>
    writeMove(gitIn(git.cwd, late), checkout, move),
  )
}

const moveRemoteBranch = async (
  git: Git,
  repos: Repositories,
  move: BranchMove,
): Promise<Landing> => {
  const { branch, parent, commit } = move
  const pushed = await git.run(['push', '--quiet', 'origin', `${commit}:refs/heads/${branch}`])
  // A fetch that fails leaves the clone behind until the next one, and does not undo the push.
  await repos.refresh(git.cwd, git.signal)()
  if (pushed.code === 0 || (await isOnBranch(git, move))) return { type: 'moved' }
  if ((await tipOf(git, branch)) === parent)
    throw commandError(`git could not push to ${branch}.`, pushed)
  return { type: 'overtaken', message: `${branch} had another commit pushed to it first.` }
}

/**
 * Moves the branch and the files of its checkout, or pushes to `origin` where `repo` is a clone.
 * When git refuses for another reason than those of `Landing`, the result is a `Left`.
 *
 * It is safe to run again after a crash or an abort, and gives `moved` if the first run got through.
 * Once it is writing the user's files, an abort leaves it three seconds to finish and give `moved`.
 * If git has to be ended after that, the files that it wrote stay, and the next run gives `blocked`.
 */
export const landMerge = (
  repos: Repositories,
  repo: string,
  move: BranchMove,
  signal: AbortSignal,
): GitTask<Landing> =>
  withGit(repo, signal, (git) =>
    repos.isClone(repo) ? moveRemoteBranch(git, repos, move) : moveLocalBranch(git, move),
  )
