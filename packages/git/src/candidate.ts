// Makes the commit that a merge queue checks and then lands. No branch moves here.
import { withGit } from './command.js'
import { commitAsUser, commitTree, pinCommit, treeOf } from './commits.js'
import type { GitTask } from './error.js'
import { COMMIT_HOOKS, findHooks, runCommitHooks } from './hooks.js'
import { mergedTree, type MergeRequest } from './merge.js'
import { intoWorktree, type Worktree } from './worktree.js'
import { withTrailer } from './trailer.js'

/** `commit` has the merged files, in Baton's name. The commit that lands is made from it. */
export interface Draft {
  readonly repo: string
  readonly parent: string | null
  readonly commit: string
  readonly message: string
}

/** `target.tip` may be another candidate. It refuses as `prepareMerge` does, and looks at no checkout. */
export const draftCandidate = (request: MergeRequest, signal: AbortSignal): GitTask<Draft> =>
  withGit(request.work.repo, signal, async (git) => {
    const { work, target, message } = request
    const commit = await commitTree(git, await mergedTree(git, request), [target.tip], 'A draft')
    return {
      repo: work.repo,
      parent: target.tip,
      commit,
      message: withTrailer(message, work.taskId),
    }
  })

export const hasCommitHooks = (repo: string, signal: AbortSignal): GitTask<boolean> =>
  withGit(repo, signal, async (git) => (await findHooks(git, COMMIT_HOOKS)) !== null)

/** Runs the user's hooks in a folder that has the draft's files, as `git commit` would. They may change it. */
export const passThroughHooks = (
  draft: Draft,
  folder: Worktree,
  signal: AbortSignal,
): GitTask<Draft> =>
  withGit(draft.repo, signal, async (git) => {
    const hooked = await findHooks(git, COMMIT_HOOKS)
    if (!hooked) return draft
    const inFolder = intoWorktree(hooked, folder.path)
    const unhooked = intoWorktree(git, folder.path)
    await unhooked.output(
      draft.parent
        ? ['update-ref', '--no-deref', 'HEAD', draft.parent]
        : ['symbolic-ref', 'HEAD', 'refs/heads/baton-unborn'],
    )
    const [tree, message] = await runCommitHooks(
      inFolder,
      await treeOf(git, draft.commit),
      draft.message,
    )
    return { ...draft, message, commit: await commitTree(git, tree, [draft.parent], 'A draft') }
  })

/** Commits the draft's files in the user's name, and pins that commit. */
export const commitCandidate = (
  draft: Draft,
  refFolder: string,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(draft.repo, signal, async (git) => {
    const commit = await commitAsUser(
      git,
      await treeOf(git, draft.commit),
      [draft.parent],
      draft.message,
    )
    return pinCommit(git, `${refFolder}/merge`, commit)
  })
