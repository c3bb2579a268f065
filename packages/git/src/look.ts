// Finds the two trees that a diff compares. All of it runs with scratch objects, and stores nothing.
import { join } from 'node:path'
import { FOLDER, GITLINK, rawChanges, removed, setEntries, type Entry } from './changes.js'
import type { Git } from './command.js'
import { commitOf, commitTree, gitPath, parentsOf } from './commits.js'
import { baseBeforeOwnCommits } from './merge-base.js'
import { headsOf } from './merge-state.js'
import { gitInNested, NESTING_LIMIT } from './nested.js'
import { findSandboxFolder } from './sandbox-folder.js'
import { borrowObjects, withScratchFolder } from './scratch.js'
import { mergeTrees, snapshotWithBranch } from './three-way.js'
import { baseTips, type WorkSource } from './work.js'
import { readFiles } from './worktree-files.js'
import { intoWorktree, isLinked, isUpToDate } from './worktree.js'

/** A commit of the work's files as they are now: those of its folder, or else of its recorded snapshot. */
export const filesNow = async (git: Git, work: WorkSource): Promise<string> => {
  const { path, branch, base, snapshot } = work
  if (path === null || !isUpToDate({ ...work, path }))
    return snapshot
      ? snapshotWithBranch(git, path && !isLinked(path) ? branch : null, snapshot)
      : base
  const folder = intoWorktree(git, path)
  // Reading fails if a file is deleted at that very moment, so it gets a second try.
  const { tree } = await readFiles(folder, work).catch(() => readFiles(folder, work))
  return commitTree(git, tree, await headsOf(folder), 'The files now')
}

/** `from`, plus what a merge or a rebase has brought in between it and `to`. The rest is the work's own. */
export const withBaseChanges = async (
  git: Git,
  work: WorkSource,
  from: string,
  to: string,
): Promise<string> => {
  const [before, after] = [await parentsOf(git, from), await parentsOf(git, to)]
  if (after.join() === (from === work.base ? from : before.join())) return from
  const tips = await baseTips(git, work)
  const newBase = await baseBeforeOwnCommits(git, work, to, tips)
  if (from === work.base) return newBase
  const oldBase = await baseBeforeOwnCommits(git, work, from, tips)
  return oldBase === newBase ? from : (await mergeTrees(git, [oldBase], from, newBase)).tree
}

/** The tree with a submodule's files in place of its link, if the checkout or the worktree has that commit. */
const withFilesOf = async (
  git: Git,
  work: WorkSource,
  tree: string,
  link: Entry,
): Promise<string> => {
  // Objects that were written in a sandbox may be links to anywhere.
  const folders = work.path && !findSandboxFolder(work.path) ? [work.repo, work.path] : [work.repo]
  for (const cwd of folders) {
    const nested = gitInNested(git.with({ cwd }), link.path)
    if (nested && (await commitOf(nested, link.id)))
      await borrowObjects(git, await gitPath(nested, 'objects'))
  }
  if (!(await commitOf(git, link.id))) return tree
  return withScratchFolder(async (scratch) => {
    const aside = git.with({ env: { GIT_INDEX_FILE: join(scratch, 'index') } })
    await aside.output(['read-tree', tree])
    await setEntries(aside, [removed(link)])
    await aside.output(['read-tree', `--prefix=${link.path}/`, link.id])
    return aside.output(['write-tree'])
  })
}

/** Where one side has a submodule's files and the other its link, gives both the files, so that only the edits show. */
export const withSubmoduleFiles = async (
  git: Git,
  work: WorkSource,
  sides: readonly [string, string],
  depth = 0,
): Promise<readonly [string, string]> => {
  const changes = await rawChanges(git, 'diff-tree', '-t', ...sides)
  const folders = new Set(
    changes.filter((it) => [it.mode, it.old.mode].includes(FOLDER)).map(({ path }) => path),
  )
  let [from, to] = sides
  for (const change of changes.filter(({ path }) => folders.has(path))) {
    if (change.old.mode === GITLINK)
      from = await withFilesOf(git, work, from, { ...change, ...change.old })
    if (change.mode === GITLINK) to = await withFilesOf(git, work, to, change)
  }
  const isDone = (from === sides[0] && to === sides[1]) || depth === NESTING_LIMIT
  return isDone ? [from, to] : withSubmoduleFiles(git, work, [from, to], depth + 1)
}
