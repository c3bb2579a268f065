// Commits work to its own branch, and pushes that branch, as the user's own git would.
import { changedPaths } from './changes.js'
import { findCheckout } from './checkout.js'
import { commandError, inRepository, linesOf, withGit, type Git } from './command.js'
import { alreadyCommitted, commitAsUser, isAncestor, parentsOf, tipOf, treeOf } from './commits.js'
import { Refusal, type GitTask } from './error.js'
import { COMMIT_HOOKS, hookRefusal, runCommitHooks, withHooks } from './hooks.js'
import { pushLfsObjects } from './lfs.js'
import { baseBeforeOwnCommits } from './merge-base.js'
import { isReplaced } from './replaced-commits.js'
import { mergeCommits } from './three-way.js'
import { undoneFiles } from './undoing.js'
import { baseTips, type Work, type WorkSource } from './work.js'
import { resetIndex } from './worktree-files.js'
import { gitInWorktree, isLinked } from './worktree.js'
import { withTrailer } from './trailer.js'

type RemoteChoice = Readonly<Record<'asked' | 'branch' | 'baseBranch', string | null>>

/**
 * The remote named `asked`. Without that, the one that `git push` takes for the branch, or else for
 * its base branch. Then `origin`, and then the first. Null when the repository has no such remote.
 */
export const chooseRemote = inRepository(async (git, choice: RemoteChoice) => {
  const remotes = linesOf(await git.output(['remote']))
  if (choice.asked) return remotes.includes(choice.asked) ? choice.asked : null
  const settings = (name: string): readonly string[] =>
    [choice.branch, choice.baseBranch].flatMap((branch) =>
      branch ? `branch.${branch}.${name}` : [],
    )
  const configured: (string | null)[] = []
  for (const key of [...settings('pushRemote'), 'remote.pushDefault', ...settings('remote')])
    configured.push(await git.outputOrNull(['config', key]))
  // git also takes a URL in place of a name, and `.` for a branch that tracks a local one.
  return (
    configured.find((it) => it && it !== '.') ??
    remotes.find((it) => it === 'origin') ??
    remotes[0] ??
    null
  )
})

interface CommitOptions {
  readonly message: string
  readonly lastPushed: string | null
  /** What other people have pushed to the branch. */
  readonly othersCommits?: readonly string[]
  /** Skips the repository's hooks. */
  readonly noVerify: boolean
}

type Push = Readonly<Record<'remote' | 'branch' | 'commit', string>>

/** A rewind can go back to before the base was merged in. On top of that merge, the files would undo it. */
const checkKeepsBaseChanges = async (
  git: Git,
  work: Work,
  pushed: string | null,
): Promise<void> => {
  if (!pushed || (await isAncestor(git, pushed, work.snapshot))) return
  const base = await baseBeforeOwnCommits(git, work, pushed, await baseTips(git, work))
  if (await isAncestor(git, base, work.snapshot)) return
  const files = await undoneFiles(git, work, base, await changedPaths(git, base, work.snapshot))
  const detail = `What was pushed before has changes of ${work.baseBranch} that the task's files lack, so a push would undo them. Merge ${work.baseBranch} in the task's worktree, or ask the agent to.`
  if (files.length > 0) throw new Refusal('behind_push', detail, { files })
}

/** A rewind can also go back to before someone else's commit was brought in. */
const checkKeepsOthersCommits = async (
  git: Git,
  { snapshot }: Work,
  { lastPushed, othersCommits = [] }: CommitOptions,
): Promise<void> => {
  for (const theirs of othersCommits) {
    const isPushed = lastPushed && (await isAncestor(git, theirs, lastPushed))
    if (!isPushed || (await isAncestor(git, theirs, snapshot))) continue
    const { tree } = await mergeCommits(git, snapshot, theirs)
    const files = [...(await changedPaths(git, snapshot, tree))]
    const detail = `The task's files lack commits that someone else has pushed to its branch, so a push would undo them. Run "git merge ${theirs}" in the task's worktree, or ask the agent to.`
    if (files.length > 0) throw new Refusal('behind_push', detail, { files })
  }
}

/**
 * Commits what is uncommitted to the work's branch, in the user's name, and gives the branch's tip.
 * The tip descends from `lastPushed`, so pushing it needs no force.
 */
export const commitWork = (
  work: Work,
  options: CommitOptions,
  signal: AbortSignal,
): GitTask<Omit<Push, 'remote'>> =>
  withGit(work.repo, signal, async (git) => {
    const { path, branch, start, base, snapshot } = work
    if (!branch)
      throw new Refusal('task_branch', "The task's work is on no branch, so there is none to push.")
    const tree = await treeOf(git, snapshot)
    await checkKeepsBaseChanges(git, work, options.lastPushed)
    await checkKeepsOthersCommits(git, work, options)
    const tip = await tipOf(git, branch)
    // These differ when another machine has pushed or committed, or a merge is under way.
    const candidates = [
      tip && (await isReplaced(git, snapshot, tip)) ? null : tip,
      options.lastPushed,
      ...(await parentsOf(git, snapshot)),
      base === start ? null : base,
    ].filter((commit) => commit !== null)
    const independent = linesOf(await git.output(['merge-base', '--independent', ...candidates]))
    const parents = [...new Set(candidates)].filter((commit) => independent.includes(commit))
    const existing = await alreadyCommitted(git, tree, parents)
    if (existing === base) throw new Refusal('nothing_new', 'The task has changed no file.')
    const checkout = existing ? null : await findCheckout(git, branch)
    if (checkout && checkout !== path)
      throw new Refusal(
        'checkout',
        `${branch} is checked out in ${checkout}, so Baton cannot commit.`,
      )
    const hooked = existing || options.noVerify ? null : await withHooks(git, work, COMMIT_HOOKS)
    const asked = withTrailer(options.message, work.taskId)
    const [files, message] = hooked ? await runCommitHooks(hooked, tree, asked) : [tree, asked]
    const commit = existing ?? (await commitAsUser(git, files, parents, message))
    await git.output(['update-ref', '-m', 'commit: for a push', `refs/heads/${branch}`, commit])
    if (path && isLinked(path)) await resetIndex(gitInWorktree(path, signal), 'HEAD')
    return { branch, commit }
  })

/** The remote's ref for a branch, as `remote.NAME.push` and `push.default` say. Any `+` in them is left out. */
const destinationOf = async (git: Git, { remote, branch }: Push): Promise<string> => {
  const ref = `refs/heads/${branch}`
  const toRemote = git.with({ config: [`branch.${branch}.pushRemote=${remote}`] })
  const mapped = await toRemote.outputOrNull(['for-each-ref', '--format=%(push:remoteref)', ref])
  const refspecs = await git.outputOrNull(['config', '--get-all', `remote.${remote}.push`])
  const forHead = /^\+?HEAD:(.+)$/m.exec(refspecs ?? '')?.[1]
  const setting = (key: string): Promise<string | null> => git.outputOrNull(['config', key])
  const goesUpstream =
    (await setting('push.default')) === 'upstream' &&
    (await setting(`branch.${branch}.remote`)) === remote
  return mapped || forHead || (goesUpstream && (await setting(`branch.${branch}.merge`))) || ref
}

/** Pushes a commit to a remote, never by force, and gives the branch's name there. It is safe to run again. */
export const pushBranch = (
  work: WorkSource,
  push: Push & Pick<CommitOptions, 'noVerify'>,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(work.repo, signal, async (git) => {
    const { remote, branch, commit, noVerify } = push
    const hooked = noVerify ? null : await withHooks(git, work, ['pre-push'])
    await pushLfsObjects(git, remote, commit)
    // A hook is told the branch's name, unless a turn has moved the branch on meanwhile.
    const source = (await tipOf(git, branch)) === commit ? `refs/heads/${branch}` : commit
    const destination = await destinationOf(git, push)
    const refspec = `${source}:${destination}`
    const pushed = await (hooked ?? git).run(['push', '--porcelain', '--', remote, refspec])
    if (pushed.code === 0) return destination.replace(/^refs\/heads\//, '')
    // git lists the refs unless the hook has stopped it, and exits with 128 if it reached no remote.
    if (hooked && pushed.code === 1 && !/^[!=*+ -]\t/m.test(pushed.stdout))
      throw hookRefusal('pre-push', pushed)
    const rejected = /^!\t\S+\t(.*)/m.exec(pushed.stdout)?.[1] ?? ''
    throw commandError(`git could not push to ${remote}: ${rejected}`.trim(), pushed)
  })
