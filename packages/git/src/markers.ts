// Finds conflict markers. Such lines may also be a file's real content, as in a manual of git.
import { changedPaths, rawChanges } from './changes.js'
import type { Git } from './command.js'
import { commitOf } from './commits.js'
import type { Inspected } from './conflicts.js'

const MARKER = '^(<{7,}|>{7,}|\\|{7,})( |\r?$)'
const DIVIDER = '^=======\r?$'
/** Baton's merges label each side with a commit id. */
const BATON_MARKER = '^(<+|>+) [0-9a-f]{40}'
/** The labels that git gives after a stash, a cherry-pick, a revert or a rename. */
const GIT_MARKER =
  '^(<{7,}|>{7,}) (Updated upstream|Stashed changes|HEAD:|(parent of )?[0-9a-f]{7,} \\()'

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

export interface Markers {
  /** In a file that is known to have had a conflict, or with Baton's own labels. */
  readonly certain: readonly string[]
  /** With git's labels, or in a file that a merge or rebase in the worktree has changed. */
  readonly likely: readonly string[]
}

export const findMarkers = async (
  git: Git,
  work: Inspected,
  base: string,
  unmerged: readonly string[],
): Promise<Markers> => {
  const { start, snapshot, conflicts } = work
  const changed = [...(await changedPaths(git, base, snapshot))]
  const listed = new Set([...unmerged, ...(conflicts?.files ?? [])])
  const ownMerges = [
    '--format=',
    '--merges',
    '--diff-merges=first-parent',
    `${base}..${snapshot}`,
    '--',
  ]
  const mergedIn = new Set([
    ...(base === start ? [] : await changedPaths(git, start, base)),
    ...(await rawChanges(git, 'log', ...ownMerges)).map(({ path }) => path),
  ])
  const find = (pattern: string, paths: readonly string[], earlier = [base]): Promise<string[]> =>
    withNewLines(git, snapshot, earlier, pattern, paths)
  // A lone divider may also underline a heading, so the work's version before the merge counts too.
  const ours = conflicts && (await commitOf(git, `${conflicts.snapshot}^`))
  const certain = [
    ...(await find(BATON_MARKER, changed)),
    ...(await find(
      MARKER,
      changed.filter((path) => listed.has(path)),
    )),
    ...(ours ? await find(DIVIDER, conflicts.files, [base, ours]) : []),
  ]
  const likely = [
    ...(await find(GIT_MARKER, changed)),
    ...(await find(
      MARKER,
      changed.filter((path) => mergedIn.has(path)),
    )),
  ]
  return { certain: [...new Set(certain)].sort(), likely: [...new Set(likely)].sort() }
}
