// Looks up and makes commits and refs.
import { stat } from 'node:fs/promises'
import type { Environment } from '@baton/process'
import { commandError, linesOf, type Git } from './command.js'
import { Refusal } from './error.js'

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

export const parentsOf = async (git: Git, commit: string): Promise<readonly string[]> =>
  linesOf(await git.output(['rev-parse', `${commit}^@`]))

/** The commit that already has these files, where a new one with these parents would add nothing. */
export const alreadyCommitted = async (
  git: Git,
  tree: string,
  parents: readonly string[],
): Promise<string | null> => {
  const [head, ...others] = parents
  return head && others.length === 0 && tree === (await treeOf(git, head)) ? head : null
}

/** Where git keeps something of the repository's, such as `objects`. */
export const gitPath = (git: Git, name: string): Promise<string> =>
  git.output(['rev-parse', '--path-format=absolute', '--git-path', name])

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

type Parents = readonly (string | null)[]

const commitArguments = (tree: string, parents: Parents): readonly string[] => [
  ...parents.flatMap((id) => (id ? ['-p', id] : [])),
  tree,
]

/** Makes an unsigned commit in Baton's name, and moves no ref. A null among the parents is left out. */
export const commitTree = (
  git: Git,
  tree: string,
  parents: Parents,
  message: string,
): Promise<string> =>
  git.output(['commit-tree', '--no-gpg-sign', ...commitArguments(tree, parents)], {
    env: batonIdentity,
    input: `${message.trim()}\n`,
  })

/** Stands in for HEAD in a repository with no commit. It has the date of that HEAD, so it is repeatable. */
export const emptyBase = async (git: Git): Promise<string> => {
  const date = (await stat(await gitPath(git, 'HEAD'))).mtime.toISOString()
  const dated = git.with({ env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } })
  return commitTree(dated, await emptyTree(git), [], 'Begin with no files')
}

/** A commit in the user's name, or in Baton's where git has none for the user. It is signed if theirs are. */
export const commitAsUser = async (
  git: Git,
  tree: string,
  parents: Parents,
  message: string,
): Promise<string> => {
  const withoutGuessing = git.with({ config: ['user.useConfigOnly=true'] })
  const user = await withoutGuessing.outputOrNull(['var', 'GIT_COMMITTER_IDENT'])
  const signs = (await git.outputOrNull(['config', '--bool', 'commit.gpgSign'])) === 'true'
  const input = `${message.replaceAll('\0', '').replaceAll('\r\n', '\n').trim()}\n`
  const args = [
    'commit-tree',
    signs ? '--gpg-sign' : '--no-gpg-sign',
    ...commitArguments(tree, parents),
  ]
  const made = await git.run(args, { env: user ? {} : batonIdentity, input })
  if (made.code === 0) return made.stdout.trim()
  const error = commandError(`git could not ${signs ? 'sign' : 'make'} the commit:`, made)
  throw signs ? new Refusal('signing', error.message) : error
}

/** Saves a commit from garbage collection. The ref ends in the commit's id, so none replaces another. */
export const pinCommit = async (git: Git, name: string, commit: string): Promise<string> => {
  await git.output(['update-ref', `refs/baton/${name}-${commit.slice(0, 12)}`, commit])
  return commit
}
