// Finds the conflicts that nobody has resolved, and other people's changes that the work would undo.
import { changedPaths, rawChanges } from './changes.js'
import type { Git } from './command.js'
import { commitOf, isAncestor, parentsOf } from './commits.js'
import { trialMerge, type Lineage } from './merge-base.js'
import { unmergedInSnapshot, unmergedPaths } from './merge-state.js'

const MARKER = '^(<{7,}|>{7,}|\\|{7,})( |\r?$)'
const DIVIDER = '^=======\r?$'
/** Baton's merges label each side with a commit id, so these are markers in any file. */
const BATON_MARKER = '^(<+|>+) [0-9a-f]{40}'

/** The conflicts that Baton last handed to an agent. */
export interface HandedConflicts {
  readonly files: readonly string[]
  /** The files as Baton's merge left them. */
  readonly snapshot: string
  /** Whether the agent, or the user, has since called the job complete. */
  readonly completed: boolean
}

/** For each of the files, how many of its lines match. */
const countLines = async (
  git: Git,
  commit: string,
  pattern: string,
  paths: readonly string[],
): Promise<Map<string, number>> => {
  const grep = ['grep', '--text', '--count', '-z', '--no-color', '-E', '-e', pattern, commit, '--']
  const env = { GIT_LITERAL_PATHSPECS: '1' }
  // With very many files, searching all of them is what fits on a command line.
  const output = await git.outputOrNull([...grep, ...(paths.length > 500 ? [] : paths)], { env })
  const counts = [...(output ?? '').matchAll(/\w+:([^\0]*)\0(\d+)\n?/g)]
  return new Map(counts.map(([, path = '', count]) => [path, Number(count)]))
}

/** The files that have more matching lines than their versions in `earlier` had together. */
const withNewLines = async (
  git: Git,
  snapshot: string,
  earlier: readonly string[],
  pattern: string,
  paths: readonly string[],
): Promise<string[]> => {
  if (paths.length === 0) return []
  const now = await countLines(git, snapshot, pattern, paths)
  const found = paths.filter((path) => now.has(path))
  if (found.length === 0) return []
  const before = await Promise.all(earlier.map((commit) => countLines(git, commit, pattern, found)))
  return found.filter(
    (path) => (now.get(path) ?? 0) > before.reduce((sum, it) => sum + (it.get(path) ?? 0), 0),
  )
}

interface Inspected extends Lineage {
  readonly snapshot: string
  readonly conflicts: HandedConflicts | null
}

/**
 * Lines such as `<<<<<<< HEAD` may be a file's real content, so they count only in a file that can
 * have had a conflict: one that was listed as unmerged, or that both the work and its base changed.
 */
export const filesWithMarkers = async (
  git: Git,
  work: Inspected,
  base: string,
  unmerged: readonly string[],
): Promise<string[]> => {
  const { start, snapshot, conflicts } = work
  const changed = [...(await changedPaths(git, base, snapshot))]
  const changedByBase = base === start ? new Set() : await changedPaths(git, start, base)
  const listed = new Set([...unmerged, ...(conflicts?.files ?? [])])
  const conflicted = changed.filter((path) => listed.has(path) || changedByBase.has(path))
  // A lone divider may also underline a heading, so the work's version before the merge counts too.
  const ours = conflicts && (await commitOf(git, `${conflicts.snapshot}^`))
  const found = await Promise.all([
    withNewLines(git, snapshot, [base], BATON_MARKER, changed),
    withNewLines(git, snapshot, [base], MARKER, conflicted),
    ours ? withNewLines(git, snapshot, [base, ours], DIVIDER, conflicts.files) : [],
  ])
  return [...new Set(found.flat())].sort()
}

/** Those of the index's unmerged files that are still as the merge left them. Editing one resolves it. */
const stillUnmerged = async (
  git: Git,
  work: Inspected,
  unmerged: readonly string[],
): Promise<readonly string[]> => {
  const [head, mergeHead] = unmerged.length > 0 ? await parentsOf(git, work.snapshot) : []
  if (!head || !mergeHead) return unmerged
  const { tree, conflicts } = await trialMerge(git, work, head, mergeHead)
  const edited = await changedPaths(git, tree, work.snapshot)
  return unmerged.filter((path) => conflicts.includes(path) && !edited.has(path))
}

/**
 * The conflicts that have no markers, such as in a binary file, and that nobody has decided. `git add`
 * decides one, unless an agent ran it and then gave up. `recorded` is the last turn's snapshot.
 */
export const undecidedFiles = async (
  git: Git,
  work: Inspected,
  unmerged: readonly string[],
  recorded: string | null,
): Promise<string[]> => {
  const { conflicts, snapshot } = work
  const open = await stillUnmerged(git, work, unmerged)
  if (!conflicts || conflicts.completed || !(await commitOf(git, conflicts.snapshot)))
    return [...open]
  const mergeHead = await commitOf(git, `${conflicts.snapshot}^2`)
  if (mergeHead && !(await isAncestor(git, mergeHead, snapshot))) return [...open]
  const edited = await changedPaths(git, conflicts.snapshot, snapshot)
  const leftToUser = recorded ? unmergedPaths(await unmergedInSnapshot(git, recorded)) : []
  const givenUp = conflicts.files.filter((path) => !edited.has(path) && !leftToUser.includes(path))
  return [...new Set([...open, ...givenUp])].sort()
}

/**
 * The files that the work has at a version which its base has since replaced. That is left by
 * `git merge -s ours` or `git reset --soft main`, and merging it would undo the base's changes.
 */
export const undoneFiles = async (git: Git, work: Inspected, base: string): Promise<string[]> => {
  const { start, snapshot, conflicts, merges } = work
  if (base === start) return []
  const history = [
    '--format=',
    '--first-parent',
    '--diff-merges=first-parent',
    `${start}..${base}`,
    '--',
  ]
  const replaced = new Set(
    (await rawChanges(git, 'log', ...history)).map(
      ({ path, old }) => `${old.mode} ${old.id} ${path}`,
    ),
  )
  // What the work itself has merged, or has had a conflict in, is its own to change.
  const own = new Set(conflicts?.files)
  for (const { commit } of merges)
    if (await commitOf(git, commit))
      for (const { path } of await rawChanges(git, 'diff-tree', '--root', commit)) own.add(path)
  return (await rawChanges(git, 'diff-tree', base, snapshot))
    .filter(({ mode, id, path }) => replaced.has(`${mode} ${id} ${path}`) && !own.has(path))
    .map(({ path }) => path)
}
