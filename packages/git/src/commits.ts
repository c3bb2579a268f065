// Looks up and makes commits and refs.
import type { Environment } from '@baton/process'
import type { Git } from './command.js'

/** Baton's own commits need no identity from the user. */
export const batonIdentity: Environment = {
  GIT_AUTHOR_NAME: 'Baton',
  GIT_AUTHOR_EMAIL: 'baton@localhost',
  GIT_COMMITTER_NAME: 'Baton',
  GIT_COMMITTER_EMAIL: 'baton@localhost',
}

export const commitOf = (git: Git, revision: string): Promise<string | null> =>
  git.outputOrNull(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`])

export const treeOf = (git: Git, commit: string): Promise<string> =>
  git.output(['rev-parse', '--verify', `${commit}^{tree}`])

export const emptyTree = (git: Git): Promise<string> => git.output(['mktree'])

export const isAncestor = async (git: Git, older: string, newer: string): Promise<boolean> =>
  (await git.outputOrNull(['merge-base', '--is-ancestor', older, newer])) !== null

/** Null while HEAD is detached. */
export const currentBranch = async (git: Git): Promise<string | null> => {
  const ref = await git.outputOrNull(['symbolic-ref', '--quiet', 'HEAD'])
  return ref?.replace(/^refs\/heads\//, '') ?? null
}

/** Null unless a local branch has exactly this name, so `main~1` gives null. */
export const tipOf = async (git: Git, branch: string): Promise<string | null> =>
  branch.includes('\0')
    ? null
    : git.outputOrNull(['show-ref', '--verify', '--hash', `refs/heads/${branch}`])

/** Makes an unsigned commit, and moves no ref. A null among the parents is left out. */
export const commitTree = (
  git: Git,
  tree: string,
  parents: readonly (string | null)[],
  message: string,
  identity: Environment = batonIdentity,
): Promise<string> =>
  git.output(
    ['commit-tree', '--no-gpg-sign', ...parents.flatMap((id) => (id ? ['-p', id] : [])), tree],
    { env: identity, input: `${message.replaceAll('\0', '').trim()}\n` },
  )

/** A commit in the user's name, or in Baton's where git has no name for the user. */
export const commitAsUser = async (
  git: Git,
  tree: string,
  parents: readonly (string | null)[],
  message: string,
): Promise<string> => {
  const withoutGuessing = ['-c', 'user.useConfigOnly=true']
  const user = await git.outputOrNull([...withoutGuessing, 'var', 'GIT_COMMITTER_IDENT'])
  return commitTree(git, tree, parents, message.replaceAll('\r\n', '\n'), user ? {} : batonIdentity)
}

/** Saves a commit from garbage collection. The ref ends in the commit's id, so none replaces another. */
export const pinCommit = async (git: Git, name: string, commit: string): Promise<string> => {
  await git.output(['update-ref', `refs/baton/${name}-${commit.slice(0, 12)}`, commit])
  return commit
}
