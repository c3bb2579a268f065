// Commits work to its own branch, and pushes that branch.
import { findCheckout } from './checkout.js'
import { commandError, inRepository, linesOf, withGit } from './command.js'
import { commitAsUser, commitOf, tipOf, treeOf } from './commits.js'
import { Refusal, type GitTask } from './error.js'
import type { Work } from './work.js'
import { gitInWorktree, isLinked } from './worktree.js'

type RemoteChoice = Readonly<Record<'asked' | 'baseBranch', string | null>>

/**
 * The remote named `asked`. Without that: the one that `baseBranch` tracks, else `origin`, else the
 * first. Null when the repository has no such remote.
 */
export const chooseRemote = inRepository(async (git, { asked, baseBranch }: RemoteChoice) => {
  const remotes = linesOf(await git.output(['remote']))
  if (asked) return remotes.includes(asked) ? asked : null
  const tracked = baseBranch && (await git.outputOrNull(['config', `branch.${baseBranch}.remote`]))
  return [tracked, 'origin', ...remotes].find((name) => name && remotes.includes(name)) ?? null
})

type Push = Readonly<Record<'remote' | 'branch' | 'commit', string>>

/**
 * Commits what is uncommitted to the work's branch, in the user's name, and gives the branch's tip.
 * The tip descends from `lastPushed`, so pushing it needs no force.
 */
export const commitWork = (
  { repo, path, branch, base, snapshot }: Work,
  { message, lastPushed }: { readonly message: string; readonly lastPushed: string | null },
  signal: AbortSignal,
): GitTask<Omit<Push, 'remote'>> =>
  withGit(repo, signal, async (git) => {
    if (!branch)
      throw new Refusal('task_branch', "The task's work is on no branch, so there is none to push.")
    const tree = await treeOf(git, snapshot)
    // These differ when another machine has pushed or committed, or a conflict brought in a new base.
    const candidates = [
      await tipOf(git, branch),
      lastPushed,
      await commitOf(git, `${snapshot}^`),
      base,
    ].filter((commit) => commit !== null)
    const parents = linesOf(await git.output(['merge-base', '--independent', ...candidates]))
    const [head = base] = parents
    const isCommitted = parents.length === 1 && tree === (await treeOf(git, head))
    if (isCommitted && head === base)
      throw new Refusal('nothing_new', 'The task has changed no file.')
    const checkout = isCommitted ? null : await findCheckout(git, branch)
    if (checkout && checkout !== path)
      throw new Refusal(
        'checkout',
        `${branch} is checked out in ${checkout}, so Baton cannot commit.`,
      )
    const commit = isCommitted ? head : await commitAsUser(git, tree, parents, message)
    await git.output(['update-ref', `refs/heads/${branch}`, commit])
    if (path && isLinked(path)) await gitInWorktree(path, signal).output(['reset', '--quiet'])
    return { branch, commit }
  })

/** Pushes a commit to a remote's branch, never by force. It is safe to run again. A refusal is `failed`. */
export const pushBranch = inRepository(async (git, { remote, branch, commit }: Push) => {
  const pushed = await git.run(['push', '--quiet', '--', remote, `${commit}:refs/heads/${branch}`])
  if (pushed.code !== 0) throw commandError(`git could not push to ${remote}:`, pushed)
})
