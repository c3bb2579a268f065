// Gives a worktree the submodules of the user's checkout. They are cloned from there and not from
// their URLs, so no network is needed, and none of git's settings for submodules applies.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { staysInside } from './backups.js'
import type { Entry } from './changes.js'
import { linesOf, withGit, type Git } from './command.js'
import { commitOf } from './commits.js'
import type { GitTask } from './error.js'
import { gitInNested, gitlinksOf } from './nested.js'
import type { Worktree } from './worktree.js'

/** Counts as a remote's ref, so that a commit which only the user's checkout has is not taken for new work. */
const markAsShared = (git: Git, commit: string): Promise<string> =>
  git.output(['update-ref', `refs/remotes/checkout/${commit.slice(0, 12)}`, commit])

/** The folder gets its `.git` only once that is whole. Files that a snapshot has put there stay. */
const cloneSubmodule = async (source: Git, folder: string, commit: string): Promise<void> => {
  const partial = join(dirname(folder), `.baton-clone-${randomUUID()}`)
  try {
    const local = source.with({ config: ['protocol.file.allow=always'] })
    // Through a hard link, an agent could damage the objects of the user's own submodule.
    const flags = ['--quiet', '--no-checkout', '--no-hardlinks', '--origin=origin']
    await local.output(['clone', ...flags, '--', '.', partial])
    const clone = local.with({ cwd: partial })
    await clone.output([
      'fetch',
      '--quiet',
      '--prune',
      '--no-recurse-submodules',
      'origin',
      `+refs/remotes/origin/*:refs/remotes/origin/*`,
    ])
    await clone.output(['update-ref', '--no-deref', 'HEAD', commit])
    for (const ref of linesOf(
      await clone.output(['for-each-ref', '--format=%(refname)', 'refs/heads']),
    ))
      await clone.output(['update-ref', '-d', ref])
    await markAsShared(clone, commit)
    await mkdir(folder, { recursive: true })
    const hasFiles = (await readdir(folder)).length > 0
    await clone.output(['read-tree', '--reset', ...(hasFiles ? [] : ['-u']), 'HEAD'])
    const url = await source.outputOrNull(['config', 'remote.origin.url'])
    if (url) await clone.output(['config', '--', 'remote.origin.url', url])
    const names = (await readdir(partial)).filter((name) => name !== '.git')
    for (const name of [...names, '.git']) await rename(join(partial, name), join(folder, name))
  } finally {
    await rm(partial, { recursive: true, force: true })
  }
}

/** Takes a submodule's folder to a commit. The caller has saved its edits. */
const resetSubmodule = async (nested: Git, source: Git | null, commit: string): Promise<void> => {
  const local = nested.with({ config: ['protocol.file.allow=always'] })
  if (source && !(await commitOf(nested, commit))) {
    await local.run(['fetch', '--quiet', '--no-recurse-submodules', '--', source.cwd, commit])
    if (await commitOf(nested, commit)) await markAsShared(nested, commit)
  }
  if (!(await commitOf(nested, commit))) return
  await nested.output(['checkout', '--quiet', '--force', '--detach', commit])
  await nested.output(['clean', '-fdq'])
}

/**
 * Checks out the submodules that `commit` links to, and theirs in turn. Those that only `base`
 * links to have their files in `commit`, and just get their repositories.
 */
export const updateSubmodules = async (
  checkout: Git,
  worktree: Git,
  { base, commit }: Record<'base' | 'commit', string>,
): Promise<void> => {
  const links = await gitlinksOf(worktree, commit)
  const isEdited = ({ path }: Entry): boolean =>
    !links.some((it) => it.path === path) && existsSync(join(worktree.cwd, path))
  for (const link of [...links, ...(await gitlinksOf(worktree, base)).filter(isEdited)]) {
    const { path, id } = link
    const folder = join(worktree.cwd, path)
    const [source, existing] = [gitInNested(checkout, path), gitInNested(worktree, path)]
    if (!staysInside(worktree.cwd, path)) continue
    if (existing && links.includes(link)) await resetSubmodule(existing, source, id)
    else if (!existing && source && (await commitOf(source, id)))
      await cloneSubmodule(source, folder, id)
    const nested = gitInNested(worktree, path)
    if (source && nested && links.includes(link) && (await commitOf(nested, id)))
      await updateSubmodules(source, nested, { base: id, commit: id })
  }
}

/** The submodules that are empty folders in a worktree, because no copy of them was at hand. */
export const missingSubmodules = (
  { repo, path, base }: Worktree,
  signal: AbortSignal,
): GitTask<string[]> =>
  withGit(repo, signal, async (git) => {
    const links = existsSync(join(path, '.gitmodules')) ? await gitlinksOf(git, base) : []
    return links.map((link) => link.path).filter((name) => !existsSync(join(path, name, '.git')))
  })
