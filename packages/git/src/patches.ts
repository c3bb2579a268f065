// Lists the files that differ between two trees, with their patches.
import { lineSplitter } from '@baton/process'
import type { Git } from './command.js'

/** A longer patch is left out, unless its file is asked for by path. */
const FILE_CHARS = 128 * 1024
/** The most that all the patches of one diff may hold. */
const TOTAL_CHARS = 8 * 1024 * 1024

export interface ChangedFile {
  readonly path: string
  readonly status: 'added' | 'deleted' | 'modified' | 'renamed'
  /** Where a renamed file was. */
  readonly oldPath: string | null
  readonly additions: number
  readonly deletions: number
  readonly binary: boolean
}

export interface FileDiff extends ChangedFile {
  readonly patch: string
  /** True when the patch was left out. */
  readonly folded: boolean
}

const statuses: Readonly<Record<string, ChangedFile['status']>> = {
  A: 'added',
  D: 'deleted',
  R: 'renamed',
}

const diffFlags = [
  '-r',
  '-M',
  '-l5000',
  '--no-ext-diff',
  '--no-textconv',
  '--ignore-submodules=none',
]
const diffTree = ['-c', 'core.quotePath=false', 'diff-tree', ...diffFlags]

/** git gives each file's status and names first, and then each file's counts, in the same order. */
export const listChanges = async (
  git: Git,
  from: string,
  to: string,
): Promise<readonly ChangedFile[]> => {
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

export interface PatchChoice {
  /** Only this file, with a patch of up to 8 MiB. */
  readonly path?: string
  /** False leaves every patch out. */
  readonly patches?: boolean
}

export const readFileDiffs = async (
  git: Git,
  from: string,
  to: string,
  request: PatchChoice,
): Promise<FileDiff[]> => {
  const { path, patches: wantsPatches = true } = request
  const changes = await listChanges(git, from, to)
  const limitOf = (index: number): number =>
    path === undefined ? FILE_CHARS : changes[index]?.path === path ? TOTAL_CHARS : 0
  const patches =
    wantsPatches && changes.length > 0 ? await readPatches(git, from, to, limitOf) : []
  return changes
    .map((file, index) => ({ ...file, patch: patches[index] ?? '', folded: !patches[index] }))
    .filter((file) => path === undefined || file.path === path)
}
