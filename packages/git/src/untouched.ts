// Attributes can make `git add` see a change in a file that nobody has touched. For example, a file
// that was committed with CRLF before the repository said `text` is added with LF.
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { hashFiles, isFile, rawChanges, setEntries, type Change } from './changes.js'
import { nulEnded, type Git } from './command.js'
import { fallBackTo } from './error.js'
import { headsOf } from './merge-state.js'
import { withScratchFolder } from './scratch.js'
import { gitInWorktree } from './worktree.js'

const CONVERTING = ['text', 'eol', 'crlf', 'ident', 'filter', 'working-tree-encoding']

const withConversions = async (git: Git, paths: readonly string[]): Promise<Set<string>> => {
  if (paths.length === 0) return new Set()
  const input = nulEnded(paths)
  const output = await git.output(['check-attr', '-z', '--stdin', ...CONVERTING], { input })
  const set = [...output.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)]
  return new Set(
    set.flatMap(([, path = '', value]) =>
      value === 'unspecified' || value === 'unset' ? [] : path,
    ),
  )
}

/** The changes whose file has the bytes of its old blob, or those that a checkout of that blob writes. */
const filterUntouched = (git: Git, changes: readonly Change[]): Promise<readonly Change[]> =>
  withScratchFolder(async (scratch) => {
    // An LFS file that differs from its pointer has really changed, so nothing need be downloaded.
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), GIT_LFS_SKIP_SMUDGE: '1' }
    const aside = git.with({ env })
    await setEntries(
      aside,
      changes.map(({ path, old }) => ({ path, ...old })),
    )
    await aside.run(['checkout-index', '--all', `--prefix=${scratch}/files/`])
    const paths = changes.map(({ path }) => path)
    const written = paths.filter((path) => existsSync(join(scratch, 'files', path)))
    const own = await hashFiles(git, paths, '--no-filters')
    const ids = await hashFiles(
      git,
      written.map((path) => join(scratch, 'files', path)),
      '--no-filters',
    )
    const checkedOut = new Map(written.map((path, index) => [path, ids[index]]))
    return changes.filter(({ path, old }, index) =>
      [old.id, checkedOut.get(path)].includes(own[index]),
    )
  })

/** What the worktree's own index has changed since a commit. A damaged index has changed nothing. */
const stagedPaths = ({ cwd, signal }: Git, commit: string): Promise<readonly string[]> =>
  gitInWorktree(cwd, signal)
    .list(['diff-index', '--cached', '--name-only', '-z', commit])
    .catch(fallBackTo([], signal))

/**
 * Gives each untouched file in the index its old blob back. `changes` are those since `base`, and
 * files that came with a later commit are compared with that. True if it changed the index.
 */
export const unstageUntouched = async (
  git: Git,
  base: string,
  changes: readonly Change[],
): Promise<boolean> => {
  const converted = await withConversions(
    git,
    changes.filter(isFile).map(({ path }) => path),
  )
  if (converted.size === 0) return false
  // Work that changes the attributes may mean to convert files, as `git add --renormalize` does.
  const mayConvert = changes.some(({ path }) => basename(path) === '.gitattributes')
  let found = false
  for (const commit of new Set([...(await headsOf(git)), base])) {
    const staged = mayConvert ? await stagedPaths(git, commit) : []
    const suspects = (await rawChanges(git, 'diff-index', '--cached', commit)).filter(
      (it) =>
        converted.has(it.path) &&
        isFile(it.old) &&
        it.id !== it.old.id &&
        !staged.includes(it.path),
    )
    const untouched = suspects.length > 0 ? await filterUntouched(git, suspects) : []
    await setEntries(
      git,
      untouched.map((it) => ({ ...it, id: it.old.id })),
    )
    found ||= untouched.length > 0
  }
  return found
}
