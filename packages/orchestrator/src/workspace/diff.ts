import { lineSplitter } from '@baton/process'
import type { FileChange } from '@baton/shared'
import { askGit, git, listGit } from './git.js'
import { totalsOf, type Changed } from '@baton/shared/internal'

/** A longer patch is left out unless its file is asked for, and so is any past the reply's size. */
const FILE_CHARS = 128 * 1024
const REPLY_CHARS = 8 * 1024 * 1024

const statuses: Readonly<Record<string, string>> = { A: 'added', D: 'deleted', R: 'renamed' }

const diffTree = [
  '-c',
  'core.quotePath=false',
  'diff-tree',
  '-r',
  '-M',
  '-l5000',
  '--no-ext-diff',
  '--no-textconv',
]

export const differ = async (repo: string, before: string, after: string): Promise<boolean> =>
  (await askGit(repo, ['diff-tree', '--quiet', before, after])) === null

/** git gives each file's status and names first, and then each file's counts, in the same order. */
const listChanges = async (
  repo: string,
  from: string,
  to: string,
): Promise<readonly FileChange[]> => {
  const fields = (
    await listGit(repo, [...diffTree, '-z', '--raw', '--numstat', from, to])
  ).toReversed()
  const next = (): string => fields.pop() ?? ''
  const files: Pick<FileChange, 'path' | 'oldPath' | 'status'>[] = []
  while (fields.at(-1)?.startsWith(':')) {
    const status = statuses[next().split(' ')[4]?.[0] ?? ''] ?? 'modified'
    files.push({ status, oldPath: status === 'renamed' ? next() : null, path: next() })
  }
  return files.map((file) => {
    const [added, deleted] = next().split('\t')
    if (file.oldPath !== null) fields.length -= 2
    const counts = { additions: Number(added) || 0, deletions: Number(deleted) || 0 }
    return { ...file, ...counts, binary: added === '-', patch: '', folded: true }
  })
}

/** Each file's patch in git's order, or null for one that outgrows `roomFor`. It never holds more. */
const readPatches = async (
  repo: string,
  from: string,
  to: string,
  roomFor: (at: number) => number,
): Promise<readonly (string | null)[]> => {
  const patches: (string | null)[] = []
  const splitter = lineSplitter()
  let [header, left] = ['', REPLY_CHARS]
  const take = (line: string): void => {
    // A file that has become a link comes in two parts with one header.
    if (line.startsWith('diff --git ') && line !== header)
      [header, patches[patches.length]] = [line, '']
    const at = patches.length - 1
    const patch = patches[at] ?? null
    if (patch === null) return
    const fits = patch.length + line.length <= roomFor(at) && line.length <= left
    patches[at] = fits ? patch + line : null
    left += fits ? -line.length : patch.length
  }
  const onOutput = (chunk: Buffer): void => splitter.push(chunk).forEach(take)
  await git(repo, [...diffTree, '--patch', from, to], {}, undefined, { onOutput })
  return patches
}

/** `from` and `to` are commits or trees. */
export const diffOf = async (
  repo: string,
  from: string,
  to: string,
  { path, patches: wanted = true }: { readonly path?: string; readonly patches?: boolean },
): Promise<readonly FileChange[]> => {
  const files = await listChanges(repo, from, to)
  const roomFor = (at: number): number =>
    path === undefined ? FILE_CHARS : files[at]?.path === path ? REPLY_CHARS : 0
  const patches = wanted && files.length > 0 ? await readPatches(repo, from, to, roomFor) : []
  return files
    .map((file, at) => ({ ...file, patch: patches[at] ?? '', folded: !patches[at] }))
    .filter((file) => file.path === (path ?? file.path))
}

const FILES_LISTED = 10

/** Null when a snapshot is missing. */
export const changedBetween = async (
  repo: string,
  from: string | null,
  to: string | null,
): Promise<Changed | null> => {
  const all = from && to && (from === to ? [] : await listChanges(repo, from, to).catch(() => null))
  if (!all) return null
  const files = all
    .slice(0, FILES_LISTED)
    .map(({ patch: _patch, folded: _folded, ...file }) => file)
  return { ...totalsOf(all), files }
}
