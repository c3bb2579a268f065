// Work that `git add --all` passes over, because of what the index has or lacks.
import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { ABSENT, rawChanges, removed, setEntries } from './changes.js'
import { nulEnded, type Git } from './command.js'

const hasFile = ({ cwd }: Git, path: string): boolean => {
  try {
    return !lstatSync(join(cwd, path)).isDirectory()
  } catch {
    return false
  }
}

export const isSparse = async (git: Git): Promise<boolean> =>
  (await git.outputOrNull(['config', '--bool', 'core.sparseCheckout'])) === 'true'

/** The index's paths that git has been told not to look at, each after the letter of its flag. */
export const listFlagged = async (git: Git): Promise<readonly string[]> =>
  (await git.outputOrNull(['ls-files', '-v', '-z', '--sparse']))?.match(/(?<=^|\0)[hsS] [^\0]+/g) ??
  []

/**
 * Clears `assume-unchanged`, which `core.ignoreStat` sets on every file, and `skip-worktree`.
 * A sparse checkout manages the latter itself. True if it changed the index.
 */
export const clearFlags = async (git: Git, flagged: readonly string[]): Promise<boolean> => {
  const withFlag = (flag: RegExp): readonly string[] =>
    flagged.filter((line) => flag.test(line)).map((line) => line.slice(2))
  const skipped = flagged.length === 0 || (await isSparse(git)) ? [] : withFlag(/^[sS]/)
  const inputs = {
    '--no-assume-unchanged': nulEnded(withFlag(/^[hs]/)),
    '--no-skip-worktree': nulEnded(skipped.filter((path) => hasFile(git, path))),
  }
  for (const [option, input] of Object.entries(inputs))
    if (input) await git.output(['update-index', option, '-z', '--stdin'], { input })
  return Object.values(inputs).some(Boolean)
}

/** Tracks the ignored files that a snapshot has. Only the index that it was taken from knew of their `git add --force`. */
export const trackIgnoredFiles = async (git: Git, snapshot: string): Promise<void> => {
  const list = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']
  const listed = (await git.outputOrNull([...list, `--with-tree=${snapshot}`])) ?? ''
  const input = nulEnded(listed.split('\0').filter((path) => hasFile(git, path)))
  // It fails for a file in a submodule, which that repository's own index tracks.
  if (input) await git.run(['update-index', '--add', '-z', '--stdin'], { input })
}

/**
 * A sparse checkout writes no file outside its patterns, so the next snapshot would lose what this
 * one has changed there. `staging` has the snapshot in its index, and `git` the worktree's own.
 */
export const applyOutsideSparse = async (
  git: Git,
  staging: Git,
  snapshot: string,
): Promise<void> => {
  if (!(await isSparse(git))) return
  const changes = await rawChanges(git, 'diff-index', '--cached', '-R', snapshot)
  await setEntries(git, changes.filter(({ mode }) => mode === ABSENT).map(removed))
  const missing = changes.filter(({ mode, path }) => mode !== ABSENT && !hasFile(git, path))
  const flags = ['--force', '--ignore-skip-worktree-bits', '-z', '--stdin']
  await staging.output(['checkout-index', ...flags], {
    input: nulEnded(missing.map(({ path }) => path)),
  })
}
