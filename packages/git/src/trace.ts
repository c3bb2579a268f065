// Follows lines back through the versions of a task's files. Snapshots are not one another's parents,
// so `git blame` is told which is made from which.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { logCommits, runBlame, type BlamedLine, type CommitFacts, type Lines } from './blame.js'
import { linesOf, withGit, type Git } from './command.js'
import { commitOf, commitTree, gitPath, parentsOf } from './commits.js'
import { chooseSides, type DiffRequest } from './diff.js'
import { Refusal, type GitTask } from './error.js'
import { baseBeforeOwnCommits } from './merge-base.js'
import { filterExisting } from './packs.js'
import { borrowObjects, withScratchFolder, withScratchObjects } from './scratch.js'
import { baseTips, type WorkSource } from './work.js'

export const NO_SNAPSHOTS = 'no_commits'

/** The parents of each version, by its commit. One that has none is a commit of the base. */
export type VersionGraph = ReadonlyMap<string, readonly string[]>

export interface TaskFiles {
  readonly work: WorkSource
  readonly graph: VersionGraph
}

/** `commit` is the version that brought the line, a commit of the base, or null if it is newer than every version. */
export type TracedLines = readonly BlamedLine[]

const requireSnapshots = async (git: Git, commits: readonly string[]): Promise<void> => {
  if ((await filterExisting(git, commits)).length < commits.length)
    throw new Refusal(NO_SNAPSHOTS, `${git.cwd} no longer has all of the task's snapshots.`)
}

/** An agent or the user may have merged or rebased in the worktree. What came that way is the base's. */
const withBasesBroughtIn = async (git: Git, { work, graph }: TaskFiles): Promise<VersionGraph> => {
  const heads = new Map(
    (await logCommits(git, [...graph.keys()], '--no-walk')).map((it) => [
      it.commit,
      it.parents.join(),
    ]),
  )
  const tips = await baseTips(git, work)
  const bases = new Map<string, string>([[work.start, work.start]])
  const baseUnder = async (commit: string): Promise<string> => {
    if (graph.get(commit)?.length === 0) return commit
    const key = heads.get(commit) ?? commit
    const base = bases.get(key) ?? (await baseBeforeOwnCommits(git, work, commit, tips))
    bases.set(key, base)
    return base
  }
  const whole = new Map(graph)
  for (const [commit, [parent, ...others]] of graph) {
    if (!parent || others.length > 0) continue
    const base = await baseUnder(commit)
    if (base === (await baseUnder(parent)) || graph.has(base)) continue
    whole.set(base, []).set(commit, [base, parent])
  }
  return whole
}

const blameThrough = (
  git: Git,
  graph: VersionGraph,
  top: string,
  lines: Lines,
): Promise<TracedLines> =>
  withScratchFolder(async (scratch) => {
    const file = join(scratch, 'parents')
    await writeFile(
      file,
      [...graph].map(([commit, parents]) => `${[commit, ...parents].join(' ')}\n`),
    )
    return runBlame(git, lines, '-S', file, top)
  })

const withoutTop = (top: string, traced: TracedLines): TracedLines =>
  traced.map((it) => (it.commit === top ? { ...it, commit: null } : it))

/** The task's repository may be another clone than the one that is asked about. */
const withObjectsOf = <A>(
  asked: Git,
  { repo }: WorkSource,
  use: (git: Git) => Promise<A>,
): Promise<A> =>
  withScratchObjects(asked.with({ cwd: repo }), async (git) => {
    if (repo !== asked.cwd) await borrowObjects(git, await gitPath(asked, 'objects'))
    return use(git)
  })

/** The earliest version that was made after the commit, if that is one of the task's own. */
const firstVersionWith = async (
  git: Git,
  { work, graph }: TaskFiles,
  commit: string,
): Promise<readonly string[]> => {
  const query = [
    'for-each-ref',
    '--format=%(objectname)',
    `--contains=${commit}`,
    `refs/baton/${work.refFolder}`,
  ]
  const later = new Set(linesOf(await git.output(query)))
  return [...graph.keys()].filter((it) => later.has(it)).slice(0, 1)
}

/** `versions` are those that the commit may have been made from, likeliest first. */
export const traceCommit = (
  repo: string,
  task: TaskFiles,
  asked: Lines & { readonly commit: CommitFacts; readonly versions: readonly string[] },
  signal: AbortSignal,
): GitTask<TracedLines> =>
  withGit(repo, signal, (inRepo) =>
    withObjectsOf(inRepo, task.work, async (git) => {
      await requireSnapshots(git, [...task.graph.keys()])
      const { commit } = asked.commit
      const graph = new Map(await withBasesBroughtIn(git, task))
      const own = (await firstVersionWith(git, task, commit)).filter(
        (it) => graph.get(it)?.length === 1,
      )
      // The commit may itself be in the graph, as a base that came in later.
      const top = await commitTree(git, `${commit}^{tree}`, [], 'To trace')
      graph.set(top, [...new Set([...own, ...asked.versions])])
      return withoutTop(top, await blameThrough(git, graph, top, asked))
    }),
  )

/** The lines of one side of a diff. `version` is the latest that this side has in it. */
export const traceDiffSide = (
  task: TaskFiles,
  asked: Lines & {
    readonly diff: DiffRequest
    readonly side: 'old' | 'new'
    readonly version: string
  },
  signal: AbortSignal,
): GitTask<TracedLines> =>
  withGit(task.work.repo, signal, (repo) =>
    withScratchObjects(repo, async (git) => {
      const { diff, side, version } = asked
      await requireSnapshots(git, [...task.graph.keys()])
      const files = (await chooseSides(git, task.work, diff)).sides[side === 'old' ? 0 : 1]
      const isBase = side === 'old' && !diff.from && !diff.since
      if (isBase) return blameThrough(git, new Map([[files, []]]), files, asked)
      const heads = await parentsOf(git, (await commitOf(git, files)) ?? version)
      const top = await commitTree(git, `${files}^{tree}`, heads, 'To trace')
      const tip = diff.target?.tip
      const graph = new Map(task.graph).set(top, tip ? [tip, version] : [version])
      if (tip) graph.set(tip, [])
      const whole = await withBasesBroughtIn(git, { ...task, graph })
      return withoutTop(top, await blameThrough(git, whole, top, asked))
    }),
  )

/** The lines that a diff adds, without their places, so that the same change on another base gives the same. */
const addedLines = async (git: Git, from: string, to: string): Promise<string> =>
  linesOf(await git.output(['diff-tree', '-r', '-p', '-U0', '-M', from, to]))
    .filter((line) => line.startsWith('+'))
    .join('\n')

/**
 * Whether a commit with no trailer has the task's work: as one of its own commits, a rebased copy of
 * one, or a squash of what it has pushed. `delivered` are the commits that it has pushed or merged.
 */
export const isCommitOfTask = (
  work: WorkSource,
  { commit, delivered }: { readonly commit: CommitFacts; readonly delivered: readonly string[] },
  signal: AbortSignal,
): GitTask<boolean> =>
  withGit(work.repo, signal, async (git) => {
    const ends = await filterExisting(git, [
      ...delivered,
      ...(work.snapshot ? [work.snapshot] : []),
    ])
    if (ends.length === 0) return false
    const own = await logCommits(git, [...ends, `^${work.start}`])
    if (own.some(({ identity }) => identity === commit.identity)) return true
    const [parent] = commit.parents
    if (!parent) return false
    const added = await addedLines(git, parent, commit.commit)
    for (const end of ends.filter((it) => delivered.includes(it))) {
      const base = await git.outputOrNull(['merge-base', parent, end])
      if (base && (await addedLines(git, base, end)) === added) return true
    }
    return false
  })

export const treesOf = (
  repo: string,
  commits: readonly string[],
  signal: AbortSignal,
): GitTask<ReadonlyMap<string, string>> =>
  withGit(repo, signal, async (git) => {
    await requireSnapshots(git, commits)
    const input = commits.map((commit) => `${commit}^{tree}\n`).join('')
    const trees = linesOf(await git.output(['cat-file', '--batch-check=%(objectname)'], { input }))
    return new Map(commits.map((commit, at) => [commit, trees[at] ?? '']))
  })
