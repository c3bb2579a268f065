// Restoring a snapshot never takes commits off a branch, unless a rewind made that snapshot. Such a
// snapshot lists the tips that it replaces in its message, as `Replaces: <commit>`.
import type { Git } from './command.js'
import { isAncestor } from './commits.js'

export const withReplacedCommits = (message: string, commits: readonly string[]): string =>
  [message, ...[...new Set(commits)].map((commit) => `Replaces: ${commit}`)].join('\n')

export const replacedCommits = async (git: Git, snapshot: string): Promise<readonly string[]> =>
  (await git.outputOrNull(['cat-file', 'commit', snapshot]))?.match(/(?<=^Replaces: )\w+$/gm) ?? []

/** Whether a rewind has left `commit` behind: it is one of the replaced tips, or an ancestor of one. */
export const isReplaced = async (git: Git, snapshot: string, commit: string): Promise<boolean> => {
  for (const replaced of await replacedCommits(git, snapshot))
    if (await isAncestor(git, commit, replaced)) return true
  return false
}
