// A spare is a worktree on no branch, which is made before any task has asked for it.
import { existsSync, lstatSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { GITLINK, rawChanges } from './changes.js'
import { inRepository, linesOf, withGit } from './command.js'
import { commitOf, tipOf } from './commits.js'
import type { GitTask } from './error.js'
import { gitlinksOf } from './nested.js'
import { uncommittedFiles } from './repository.js'
import { refreshFreshIndex } from './worktree-files.js'
import { gitInWorktree, inGitDir, markUpToDate, readOrEmpty, type Worktree } from './worktree.js'

/** The index of about 2,000 files. */
const LARGE_INDEX_BYTES = 150_000

/** These decide how other files are written, or which may be copied. */
const GOVERNS_OTHER_FILES = ['.gitattributes', '.gitmodules', '.gitignore']

const CHECKOUT_SETTINGS = '^(core|filter|index|lfs|submodule)\\.'
const CHECKOUT_FILES = ['info/sparse-checkout', 'info/attributes', 'info/exclude']

/** Whether checking out its files takes long enough to notice. */
export const hasManyFiles = async ({ path }: Worktree): Promise<boolean> =>
  (await stat(inGitDir(path, 'index'))).size >= LARGE_INDEX_BYTES

/** Where the next task is likely to begin. Null in a repository with no commit. */
export const likelyBase = inRepository(
  async (git, branch: string | null) =>
    (branch && (await tipOf(git, branch))) ?? commitOf(git, 'HEAD'),
)

/** Call it a second after the files were written. It saves the first snapshot from reading them all. */
export const settleIndex = ({ repo, path }: Worktree, signal: AbortSignal): GitTask<void> =>
  withGit(repo, signal, () => refreshFreshIndex(gitInWorktree(path, signal)))

/** A text that changes with what, besides the commit, decides which files a new worktree gets. */
export const describeCheckoutSettings = inRepository(async (git, base: string) => {
  const names = CHECKOUT_FILES.flatMap((name) => ['--git-path', name])
  const [settings, paths, submodules] = await Promise.all([
    git.outputOrNull(['config', '--get-regexp', CHECKOUT_SETTINGS]),
    git.output(['rev-parse', '--path-format=absolute', ...names]),
    gitlinksOf(git, base),
  ])
  const checkedOut = submodules.filter(({ path }) => existsSync(join(git.cwd, path, '.git')))
  return JSON.stringify([settings, linesOf(paths).map(readOrEmpty), checkedOut])
})

/** A text that changes whenever a file is edited that git does not ignore. */
export const describeEdits = ({ repo, path }: Worktree, signal: AbortSignal): GitTask<string> =>
  withGit(repo, signal, async () => {
    const names = await uncommittedFiles(gitInWorktree(path, signal), '--untracked-files=all')
    const changedAt = (name: string): number | undefined =>
      lstatSync(join(path, name), { throwIfNoEntry: false })?.ctimeMs
    return JSON.stringify(names.map((name) => [name, changedAt(name)]))
  })

/**
 * Makes the spare at `worktree.path`, which is at the commit `from`, into that worktree. It fails,
 * and leaves a folder that must not be used, where the result might differ from a new checkout.
 */
export const adoptSpare = (worktree: Worktree, from: string, signal: AbortSignal): GitTask<void> =>
  withGit(worktree.repo, signal, async () => {
    const { path, base, branch } = worktree
    const git = gitInWorktree(path, signal)
    if ((await commitOf(git, 'HEAD')) !== from) throw new Error('Its setup has made a commit.')
    if (from !== base) {
      const doubtful = (await rawChanges(git, 'diff-tree', from, base)).find(
        (it) =>
          GOVERNS_OTHER_FILES.includes(basename(it.path)) ||
          [it.mode, it.old.mode].includes(GITLINK),
      )
      if (doubtful) throw new Error(`${doubtful.path} has changed.`)
      await git.output(['read-tree', '-m', '-u', from, base])
    }
    await git.output(['update-ref', '-d', `refs/heads/${branch}`])
    await git.output(['branch', '--no-track', '--', `${branch}`, base])
    await git.output(['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
    markUpToDate(worktree)
  })
