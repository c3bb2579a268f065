// Gives a replay's run a repository that holds nothing later than its start, and makes the files that are graded.
import { existsSync } from 'node:fs'
import { cp, mkdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { ABSENT, rawChanges, setEntries } from './changes.js'
import { gitIn, withGit, type Git } from './command.js'
import { commitTree } from './commits.js'
import type { GitTask } from './error.js'
import { withScratchFolder } from './scratch.js'
import { matchingPaths } from './setup.js'
import { baseBeforeOwnCommits } from './merge-base.js'
import { mergeTrees } from './three-way.js'
import { baseTips, type WorkSource } from './work.js'

const HISTORY_DEPTH = 100

/** It leaves no trace of where the commit came from. */
const fetchCommit = (git: Git, from: string, ...args: readonly string[]): Promise<string> =>
  git
    .with({ config: ['protocol.version=2', 'protocol.file.allow=always'] })
    .output([
      'fetch',
      '--quiet',
      '--no-tags',
      '--no-write-fetch-head',
      '--no-recurse-submodules',
      '--no-auto-maintenance',
      from,
      ...args,
    ])

/** Replaces `path` with a repository whose branch `main` is at `commit`. It gets the ignored files that `copy` names. */
export const createIsolatedRepository = (
  repo: string,
  { path, commit, copy }: Record<'path' | 'commit', string> & { readonly copy: readonly string[] },
  signal: AbortSignal,
): GitTask<void> =>
  withGit(repo, signal, async () => {
    await rm(path, { recursive: true, force: true })
    await mkdir(path, { recursive: true })
    const git = gitIn(path, signal, { GIT_LFS_SKIP_SMUDGE: '1' })
    const format = commit.length > 40 ? 'sha256' : 'sha1'
    await git.output([
      'init',
      '--quiet',
      '--template=',
      '--initial-branch=main',
      `--object-format=${format}`,
    ])
    await fetchCommit(git, repo, `--depth=${HISTORY_DEPTH}`, commit)
    await git.output(['reset', '--quiet', '--hard', commit])
    for (const pattern of copy)
      for (const name of await matchingPaths(repo, pattern)) {
        const ending = (await stat(join(repo, name))).isDirectory() ? '/' : ''
        if (await git.outputOrNull(['check-ignore', `./${name}${ending}`]))
          await cp(join(repo, name), join(path, name), {
            recursive: true,
            force: false,
            dereference: !ending,
            verbatimSymlinks: Boolean(ending),
          })
      }
  })

const asPathspecs = (globs: readonly string[]): readonly string[] =>
  globs.map((it) => `:(glob)${it.replace(/^\.\//, '')}`)

/**
 * A commit, on no ref, of the landed work alone on top of its start. The commit that landed may have
 * other tasks' work too, whose tests no entrant could pass. Null if its tests cannot be told from those.
 */
export const solutionOf = (
  work: WorkSource,
  tests: readonly string[],
  signal: AbortSignal,
): GitTask<string | null> =>
  withGit(work.repo, signal, async (git) => {
    const { start, forgeMerge } = work
    // A forge that rebases makes several commits, so its last one need not have all the work.
    const merges = forgeMerge ? [] : work.merges
    const last = merges.at(-1)
    if (last?.parent === start) return last.commit
    const own = last?.snapshot ?? work.snapshot ?? start
    const base = await baseBeforeOwnCommits(git, work, own, await baseTips(git, work))
    if (base === start) return own
    const changes = last ? merges : [{ parent: base, commit: own }]
    let solution = start
    for (const { parent, commit } of changes) {
      const { tree, conflicts } = await mergeTrees(git, [parent ?? start], solution, commit)
      const changed =
        tests.length > 0
          ? await rawChanges(git, 'diff-tree', solution, tree, '--', ...asPathspecs(tests))
          : []
      if (changed.some(({ path }) => conflicts.includes(path))) return null
      solution = await commitTree(git, tree, [solution], 'The landed work')
    }
    return solution
  })

export interface Grading {
  readonly start: string
  /** The entrant's files, and the repository that has them. Null grades the start itself. */
  readonly work: Record<'repo' | 'snapshot', string> | null
  /** From `solutionOf`. */
  readonly solution: string
  /** Globs. */
  readonly tests: readonly string[]
}

/**
 * A commit of the work in `repo`, on no ref. The tests are as at the start, with the solution's changes
 * to them. So a test that the entrant has weakened counts for nothing.
 */
export const commitForGrading = (
  repo: string,
  grading: Grading,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(repo, signal, (inRepo) =>
    withScratchFolder(async (scratch) => {
      const { start, work, solution, tests } = grading
      const git = inRepo.with({ env: { GIT_INDEX_FILE: join(scratch, 'index') } })
      if (work && existsSync(work.repo)) await fetchCommit(inRepo, work.repo, work.snapshot)
      const files = work?.snapshot ?? start
      await git.output(['read-tree', files])
      const globs = asPathspecs(tests)
      for (const { from, to } of tests.length > 0
        ? [
            { from: files, to: start },
            { from: start, to: solution },
          ]
        : []) {
        const changes = await rawChanges(git, 'diff-tree', from, to, '--', ...globs)
        // A test that the entrant has added stays.
        await setEntries(
          git,
          changes.filter(({ mode }) => to !== start || mode !== ABSENT),
        )
      }
      return commitTree(inRepo, await git.output(['write-tree']), [start], 'To grade')
    }),
  )
