// Chooses the files that a bisect tries next, or says what it has found.
import type { BisectReason } from '@baton/shared/internal'
import type { Author, Version } from '../worktrees/version.js'
import type { BisectEnd, BisectRun } from './state.js'

/** A version with files of its own. `past` has it and every point that it was made from. */
interface Point {
  readonly commit: string
  readonly tree: string
  readonly author: Author
  readonly past: ReadonlySet<string>
}

export type BisectMove =
  | ({ readonly type: 'run' } & Pick<Point, 'commit' | 'tree'>)
  | ({ readonly type: 'end' } & BisectEnd)

/**
 * A version that has a parent's files is that parent. Of the base, only the commit that the task began
 * from counts. Files with conflict markers fail nearly any command, so they count with their resolution.
 */
const toPoints = (
  versions: readonly Version[],
  trees: ReadonlyMap<string, string>,
): readonly Point[] => {
  const byCommit = new Map<string, Point>()
  const conflicted = new Set<string>()
  for (const { commit, author, parents, hasConflicts } of versions) {
    if (author.type === 'base' && byCommit.size > 0) continue
    const tree = trees.get(commit) ?? commit
    const before = parents.flatMap((it) => byCommit.get(it) ?? [])
    const past = new Set([commit, ...before.flatMap((it) => [...it.past])])
    byCommit.set(commit, before.find((it) => it.tree === tree) ?? { commit, tree, author, past })
    if (hasConflicts) conflicted.add(commit)
  }
  const last = byCommit.get(versions.at(-1)?.commit ?? '')
  return [...new Set(byCommit.values())].filter(
    (point) => point === last || (last?.past.has(point.commit) && !conflicted.has(point.commit)),
  )
}

const ending = (reason: BisectReason, detail: string, output = ''): BisectMove => ({
  type: 'end',
  culprit: null,
  reason,
  detail,
  output,
})

const notAHandoff: Readonly<
  Record<Exclude<Author['type'], 'handoff'>, readonly [BisectReason, string]>
> = {
  base: ['failed_from_start', 'It failed from the start, before any agent had worked.'],
  hand: ['by_hand', 'It first fails after a change that no agent made, such as an edit by hand.'],
  update: ['from_base', 'It first fails after the base branch was brought in.'],
  merge: [
    'parallel_merge',
    'It passes on each piece of parallel work, and first fails once they are merged.',
  ],
}

const blame = ({ author }: Point, output: string): BisectMove =>
  author.type === 'handoff'
    ? {
        type: 'end',
        culprit: author.index,
        reason: null,
        detail: `It first fails after handoff ${author.index}.`,
        output,
      }
    : ending(...notAHandoff[author.type], output)

const undecided = (suspects: readonly Point[], output: string): BisectMove => {
  const names = suspects.map(({ author }) =>
    author.type === 'handoff'
      ? `handoff ${author.index}`
      : author.type === 'base'
        ? 'the start'
        : 'a change that no agent made',
  )
  return ending(
    'skipped',
    `Runs were skipped, so it may first fail after any of: ${[...new Set(names)].join(', ')}.`,
    output,
  )
}

/** `versions` lead up to the one that fails now, which is the last. `trees` has the tree of each. */
export const nextMove = (
  versions: readonly Version[],
  trees: ReadonlyMap<string, string>,
  runs: readonly BisectRun[],
): BisectMove => {
  const points = toPoints(versions, trees)
  const [last, first] = [points.at(-1), runs[0]]
  const runsOf = ({ tree }: Point): readonly BisectRun[] => runs.filter((it) => it.tree === tree)
  const gave =
    (result: BisectRun['result']) =>
    (point: Point): boolean =>
      runsOf(point).some((it) => it.result === result)
  const run = ({ commit, tree }: Point): BisectMove => ({ type: 'run', commit, tree })

  if (!last) return ending('stopped', 'The task has no files.')
  if (!first) return run(last)
  if (first.result === 'passed')
    return ending('passes_now', 'It passes now, so there is nothing to find.')
  if (first.result === 'skipped')
    return ending(
      'skipped',
      `It gave no result on the present files. ${first.detail}`,
      first.output,
    )
  if (points.some((it) => gave('passed')(it) && gave('failed')(it)))
    return ending(
      'flaky',
      'It gave two results for the same files, so it cannot be trusted to find anything.',
      first.output,
    )
  if (runs.length === 1) return run(last)

  const suspectsOf = (bad: Point): readonly Point[] => {
    const before = points.filter(({ commit }) => bad.past.has(commit))
    const good = before.filter(gave('passed'))
    const suspects = before.filter(({ commit }) => !good.some(({ past }) => past.has(commit)))
    const earlier = suspects.find((it) => it !== bad && gave('failed')(it))
    return earlier ? suspectsOf(earlier) : suspects
  }
  const suspects = suspectsOf(last)
  const culprit = suspects.at(-1) ?? last
  const imbalance = ({ past }: Point): number =>
    Math.abs(2 * suspects.filter(({ commit }) => past.has(commit)).length - suspects.length)
  const [middle] = suspects
    .filter((it) => runsOf(it).length === 0)
    .sort((a, b) => imbalance(a) - imbalance(b))
  if (middle) return run(middle)

  const { output } = runsOf(culprit)[0] ?? first
  if (suspects.length > 1) return undecided(suspects, output)
  // Where every later run has passed, the command may simply have stopped failing.
  const needsProof = culprit === last && runs.at(-1)?.tree !== last.tree
  return needsProof ? run(last) : blame(culprit, output)
}
