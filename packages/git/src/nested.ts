// git records a repository inside a worktree as a link to one commit, and none of its files. A
// snapshot keeps that link only for a submodule with nothing new. Any other gets its files.
import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { FOLDER, GITLINK, rawChanges, removed, setEntries, toEntry } from './changes.js'
import type { Change, Entry } from './changes.js'
import { gitIn, type Git } from './command.js'
import { commitOf } from './commits.js'
import { confineTo, worktreeMounts } from './sandbox-guard.js'
import { gitInWorktree, intoFolder } from './worktree.js'

const COMMITS_REMEMBERED = 100

/** How many repositories may lie one inside another. */
export const NESTING_LIMIT = 8

const knownGitlinks = new Map<string, readonly Entry[]>()

/** The submodules that a commit links to. A commit never changes, so they are remembered. */
export const gitlinksOf = async (git: Git, commit: string): Promise<readonly Entry[]> => {
  const links =
    knownGitlinks.get(commit) ??
    (await git.list(['ls-tree', '-r', '-z', commit]))
      .filter((it) => it.startsWith(GITLINK))
      .map(toEntry)
  if (knownGitlinks.size >= COMMITS_REMEMBERED) knownGitlinks.clear()
  knownGitlinks.set(commit, links)
  return links
}

/** The paths that a `.gitmodules` lists. `source` is `--file=…` or `--blob=…`. */
export const declaredSubmodules = async (git: Git, source: string): Promise<readonly string[]> => {
  const listed = await git.outputOrNull([
    'config',
    '-z',
    source,
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ])
  return (listed ?? '').split('\0').flatMap((item) => /\n(.*?)\/?$/s.exec(item)?.[1] ?? [])
}

/** git in the repository at `path`, which shares no index or objects with `outer`. Null if there is none. */
export const gitInNested = ({ cwd, signal, sandboxFolder }: Git, path: string): Git | null => {
  if (!existsSync(join(cwd, path, '.git'))) return null
  const nested = intoFolder(gitIn(cwd, signal), join(cwd, path))
  // An agent can write this repository's settings, and so choose programs for git to run.
  return sandboxFolder
    ? nested.with({ sandboxFolder, adapt: confineTo(worktreeMounts(sandboxFolder, 'write')) })
    : nested
}

/** Whether it has commits that no remote is known to have. */
export const hasOwnCommits = async (git: Git, revisions: string): Promise<boolean> =>
  (await git.outputOrNull(['rev-list', '--max-count=1', revisions, '--not', '--remotes'])) !== ''

/** The commit that a submodule is linked to, or null if its folder holds anything that the link would lose. */
const commitToLink = async (
  git: Git,
  { path, id }: Entry,
  baseId?: string,
): Promise<string | null> => {
  const nested = gitInNested(git, path)
  if (!nested) return (await readdir(join(git.cwd, path)).catch(() => [])).length === 0 ? id : null
  const status = ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none']
  const head = await commitOf(nested, 'HEAD')
  if (!head || (await nested.outputOrNull(status)) !== '') return null
  if (head !== baseId) return (await hasOwnCommits(nested, 'HEAD')) ? null : head
  // A merge or rebase moves the link in the worktree's own index, and leaves the folder behind.
  const ownIndex = gitInWorktree(git.cwd, git.signal)
  return (await ownIndex.outputOrNull(['rev-parse', '--verify', '--quiet', `:0:${path}`])) ?? head
}

/** Entries that make the next `git add` take a folder for an ordinary one, and read its tracked files. */
const entriesInside = async (git: Git, { path, id }: Entry): Promise<readonly Entry[]> => {
  const listed = await gitInNested(git, path)?.outputOrNull(['ls-files', '--stage', '-z'])
  const tracked = (listed ?? '').split('\0').filter(Boolean).map(toEntry)
  return [{ mode: '100644', id, path: '.baton-placeholder' }, ...tracked]
    .filter((entry) => entry.id.length === id.length)
    .map((entry) => ({ ...entry, path: `${path}/${entry.path}` }))
}

/**
 * Corrects the index's links, and opens up the folders whose files must be added. `changes` are
 * those since `base`, and `unborn` names repositories with no commit.
 */
export const openNestedRepositories = async (
  git: Git,
  base: string,
  changes: readonly Change[],
  unborn: readonly string[],
): Promise<'opened' | 'relinked' | 'unchanged'> => {
  const baseLinks = await gitlinksOf(git, base)
  const links = [
    ...baseLinks.filter(({ path }) => !changes.some((it) => it.path === path)),
    ...changes.filter(({ mode }) => mode === GITLINK),
  ]
  const declared = links.length > 0 ? await declaredSubmodules(git, '--file=.gitmodules') : []
  const toOpen = unborn.map((path): Entry => ({ path, mode: GITLINK, id: base }))
  const relinked: Entry[] = []
  for (const link of links) {
    const baseId = baseLinks.find(({ path }) => path === link.path)?.id
    const isSubmodule =
      baseId !== undefined || declared.includes(link.path) || !gitInNested(git, link.path)
    const id = isSubmodule ? await commitToLink(git, link, baseId) : null
    if (id === null) toOpen.push(link)
    else if (id !== link.id) relinked.push({ ...link, id })
  }
  for (const link of toOpen)
    await setEntries(git, [removed(link), ...(await entriesInside(git, link))])
  await setEntries(git, relinked)
  return toOpen.length > 0 ? 'opened' : relinked.length > 0 ? 'relinked' : 'unchanged'
}

/** The submodules of which a snapshot has the files. git could only merge or push a link to them. */
export const editedSubmodules = async (
  git: Git,
  base: string,
  snapshot: string,
): Promise<string[]> => {
  const declared = await declaredSubmodules(git, `--blob=${snapshot}:.gitmodules`)
  // One that has been taken out of `.gitmodules` is meant to become an ordinary folder.
  const wasDeclared = await declaredSubmodules(git, `--blob=${base}:.gitmodules`)
  const undeclared = (await gitlinksOf(git, base)).filter(({ path }) => !wasDeclared.includes(path))
  const candidates = [...declared, ...undeclared.map(({ path }) => path)]
  if (candidates.length === 0) return []
  const changes = await rawChanges(git, 'diff-tree', '-t', base, snapshot)
  return changes
    .filter(
      ({ path, mode, old }) => mode === FOLDER && old.mode !== FOLDER && candidates.includes(path),
    )
    .map(({ path }) => path)
}
