import { lineSplitter } from '@baton/process'
import { inRepository, withGit, type Git } from './command.js'
import { fallBackTo, Refusal, type GitTask } from './error.js'
import { filterExisting } from './packs.js'
import { currentTree } from './worktree-files.js'
import { gitInWorktree, isUpToDate, type Worktree } from './worktree.js'

/** A longer patch is left out, unless its file is asked for by path. */
const FILE_CHARS = 128 * 1024
/** The most that all the patches of one diff may hold. */
const TOTAL_CHARS = 8 * 1024 * 1024
const FILES_IN_SUMMARY = 10

interface ChangedFile {
  readonly path: string
  readonly status: 'added' | 'deleted' | 'modified' | 'renamed'
  /** Where a renamed file was. */
  readonly oldPath: string | null
  readonly additions: number
  readonly deletions: number
  readonly binary: boolean
}

interface FileDiff extends ChangedFile {
  readonly patch: string
  /** True when the patch was left out. */
  readonly folded: boolean
}

const statuses: Readonly<Record<string, ChangedFile['status']>> = {
  A: 'added',
  D: 'deleted',
  R: 'renamed',
}

const diffFlags = ['-r', '-M', '-l5000', '--no-ext-diff', '--no-textconv']
const diffTree = ['-c', 'core.quotePath=false', 'diff-tree', ...diffFlags]

/** git gives each file's status and names first, and then each file's counts, in the same order. */
const listChanges = async (git: Git, from: string, to: string): Promise<readonly ChangedFile[]> => {
  const fields = (await git.list([...diffTree, '-z', '--raw', '--numstat', from, to])).toReversed()
  const next = (): string => fields.pop() ?? ''
  const files: Pick<ChangedFile, 'path' | 'oldPath' | 'status'>[] = []
  while (fields.at(-1)?.startsWith(':')) {
    const status = statuses[next().split(' ')[4]?.[0] ?? ''] ?? 'modified'
    files.push({ status, oldPath: status === 'renamed' ? next() : null, path: next() })
  }
  return files.map((file) => {
    const [added, deleted] = next().split('\t')
    // A rename's counts are followed by both of its names again.
    if (file.oldPath !== null) fields.length -= 2
    const counts = { additions: Number(added) || 0, deletions: Number(deleted) || 0 }
    return { ...file, ...counts, binary: added === '-' }
  })
}

/** Each file's patch in git's order. One that outgrows its limit is dropped as it streams, and is null. */
const readPatches = async (
  git: Git,
  from: string,
  to: string,
  limitOf: (fileIndex: number) => number,
): Promise<readonly (string | null)[]> => {
  const patches: (string | null)[] = []
  const splitter = lineSplitter()
  let header = ''
  let charsLeft = TOTAL_CHARS
  const addLine = (line: string): void => {
    // A file that has become a symlink comes in two parts with the same header.
    if (line.startsWith('diff --git ') && line !== header) {
      header = line
      patches.push('')
    }
    const index = patches.length - 1
    const patch = patches[index] ?? null
    if (patch === null) return
    const fits = patch.length + line.length <= limitOf(index) && line.length <= charsLeft
    patches[index] = fits ? patch + line : null
    charsLeft += fits ? -line.length : patch.length
  }
  await git.output([...diffTree, '--patch', from, to], {
    onOutput: (chunk) => splitter.push(chunk).forEach(addLine),
  })
  return patches
}

interface DiffRequest {
  readonly from: string
  readonly to: string
  /** If this worktree is up to date, its files as they are now take the place of `to`. */
  readonly worktree?: Worktree | null
  /** Only this file, with a patch of up to 8 MiB. */
  readonly path?: string
  /** False leaves every patch out. */
  readonly patches?: boolean
}

/** The files that differ between two commits, with their patches. */
export const readDiff = inRepository(async (git, request: DiffRequest): Promise<FileDiff[]> => {
  const { from, worktree, path, patches: wantsPatches = true } = request
  const missing = `${git.cwd} does not have this task's commits, so its changes cannot be shown.`
  if ((await filterExisting(git, [from, request.to])).length < 2)
    throw new Refusal('no_commits', missing)
  const folder = worktree && isUpToDate(worktree) && gitInWorktree(worktree.path, git.signal)
  // Reading the folder fails if a file is deleted meanwhile. The next request will see it.
  const to = folder
    ? await currentTree(folder).catch(fallBackTo(request.to, git.signal))
    : request.to
  const changes = await listChanges(git, from, to)
  const limitOf = (index: number): number =>
    path === undefined ? FILE_CHARS : changes[index]?.path === path ? TOTAL_CHARS : 0
  const patches =
    wantsPatches && changes.length > 0 ? await readPatches(git, from, to, limitOf) : []
  return changes
    .map((file, index) => ({ ...file, patch: patches[index] ?? '', folded: !patches[index] }))
    .filter((file) => path === undefined || file.path === path)
})

/** The totals of a diff, and its first ten files. */
interface ChangeSummary {
  readonly count: number
  readonly additions: number
  readonly deletions: number
  readonly files: readonly ChangedFile[]
}

/** Null when either commit is null, or git cannot compare them. So the only `Left` is `cancelled`. */
export const summarizeChanges = (
  repo: string,
  from: string | null,
  to: string | null,
  signal: AbortSignal,
): GitTask<ChangeSummary | null> =>
  withGit(repo, signal, async (git) => {
    if (!from || !to) return null
    const all = from === to ? [] : await listChanges(git, from, to).catch(fallBackTo(null, signal))
    if (!all) return null
    const total = (field: 'additions' | 'deletions'): number =>
      all.reduce((sum, file) => sum + file[field], 0)
    const totals = { additions: total('additions'), deletions: total('deletions') }
    return { count: all.length, ...totals, files: all.slice(0, FILES_IN_SUMMARY) }
  })

const differ = async (git: Git, from: string, to: string): Promise<boolean> =>
  (await git.outputOrNull(['diff-tree', '--quiet', from, to])) === null

/** Whether two commits have different files. A commit that is missing counts as different. */
export const filesDiffer = (
  repo: string,
  from: string,
  to: string,
  signal: AbortSignal,
): GitTask<boolean> => withGit(repo, signal, (git) => differ(git, from, to))

/** Whether the folder was edited since the recorded snapshot. False if there is none, or the folder is not up to date. */
export const isEditedSinceSnapshot = (worktree: Worktree, signal: AbortSignal): GitTask<boolean> =>
  withGit(worktree.repo, signal, async (git) =>
    worktree.snapshot && isUpToDate(worktree)
      ? differ(git, worktree.snapshot, await currentTree(gitInWorktree(worktree.path, signal)))
      : false,
  )
