// Makes the snapshot that takes a worktree's files and branch back to an earlier one.
import { existsSync } from 'node:fs'
import { findOtherCheckout } from './checkout.js'
import { withGit, type Git } from './command.js'
import { commitOf, commitTree, isAncestor, parentsOf, pinCommit, tipOf } from './commits.js'
import { Refusal, type GitTask } from './error.js'
import { snapshotMessage, unmergedInSnapshot } from './merge-state.js'
import { withReplacedCommits } from './replaced-commits.js'
import { commitFiles } from './worktree-files.js'
import { inGitDir, type Worktree } from './worktree.js'

interface RewindTarget {
  /** Null for the base. */
  readonly snapshot: string | null
  /** The commit that was last pushed. */
  readonly pushed: string | null
  /** What other people have pushed to the branch. */
  readonly othersCommits?: readonly string[]
}

/** The commands that can stop with commits still to apply, by what they leave in the git folder. */
const UNFINISHED_COMMANDS = {
  'rebase-merge': 'git rebase',
  'rebase-apply/applying': 'git am',
  'rebase-apply': 'git rebase',
  sequencer: 'git cherry-pick or git revert',
}

/** No snapshot holds the commits that such a command has yet to apply, so an undo would lack them. */
const checkNoneUnfinished = (path: string): void => {
  for (const [name, command] of Object.entries(UNFINISHED_COMMANDS))
    if (existsSync(inGitDir(path, name)))
      throw new Refusal(
        'checkout',
        `The task's worktree is in the middle of ${command}. Finish or abort that, or ask the agent to, and then rewind.`,
      )
}

/**
 * Whether the commits that only one of the two has are all the task's own. Otherwise one cannot
 * stand for the other as a parent: the files would seem to undo, or redo, other people's changes.
 */
const differInOwnCommits = async (
  git: Git,
  branch: string,
  head: string,
  pushed: string,
  othersCommits: readonly string[],
): Promise<boolean> => {
  const count = ['rev-list', '--count', '--ignore-missing', `${head}...${pushed}`]
  const others = [
    '--not',
    `--exclude=${branch}`,
    '--branches',
    `--exclude=*/${branch}`,
    '--remotes',
    ...othersCommits,
  ]
  return (await git.output(count)) === (await git.output([...count, ...others]))
}

/** Pushed commits stay on the branch where they can. Where they cannot, `commitWork` joins the two. */
const headAfterRewind = async (
  git: Git,
  branch: string | null,
  head: string,
  { pushed, othersCommits = [] }: RewindTarget,
): Promise<string> => {
  if (!branch || !pushed || !(await commitOf(git, pushed))) return head
  if (await isAncestor(git, pushed, head)) return head
  return (await differInOwnCommits(git, branch, head, pushed, othersCommits)) ? pushed : head
}

/**
 * Gives `kept`, a snapshot of the files as they are now, and `snapshot`, which has the target's
 * files and any merge that was under way there. The folder must be up to date, and does not change.
 * Record `snapshot` and call `restoreWorktree`, which also takes the branch back and puts HEAD on it.
 * To undo that, call this again with `kept` as the target.
 */
export const snapshotRewind = (
  worktree: Worktree,
  target: RewindTarget,
  signal: AbortSignal,
): GitTask<{ readonly snapshot: string; readonly kept: string }> =>
  withGit(worktree.repo, signal, async (git) => {
    const { repo, path, branch, base, refFolder } = worktree
    const files = target.snapshot ?? base
    if (!(await commitOf(git, files)))
      throw new Refusal('no_commits', `${repo} does not have the snapshot ${files} to go back to.`)
    checkNoneUnfinished(path)
    const [parent = base, mergeHead = null] = files === base ? [] : await parentsOf(git, files)
    const head = await headAfterRewind(git, branch, parent, target)
    const tip = branch && (await tipOf(git, branch))
    const checkout = branch && tip !== head && (await findOtherCheckout(git, branch, path))
    if (checkout)
      throw new Refusal(
        'checkout',
        `${branch} is checked out in ${checkout}. Switch to another branch there, and then rewind.`,
      )

    const { snapshot: kept, skipped } = await commitFiles(worktree, 'rewound', signal)
    if (skipped)
      throw new Refusal('unreadable', `git cannot read all of the task's files. ${skipped}`)
    const headNow = await commitOf(git, `${kept}^`)
    // Where the worktree has left its branch, `kept` does not hold the branch's commits.
    if (tip && tip !== headNow) await pinCommit(git, `${refFolder}/rewound-branch`, tip)

    // With `kept` in its message it differs from every earlier snapshot, so the folder is set to it.
    const message = withReplacedCommits(
      snapshotMessage(`${refFolder}/rewind from ${kept}`, await unmergedInSnapshot(git, files)),
      [headNow, tip].flatMap((commit) => commit || []),
    )
    const snapshot = await commitTree(git, `${files}^{tree}`, [head, mergeHead], message)
    return { kept, snapshot: await pinCommit(git, `${refFolder}/rewind`, snapshot) }
  })
