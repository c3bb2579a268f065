import * as t from 'io-ts'
import { described, list, nullable, struct, withDefault } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'

const flag = withDefault(t.boolean, false)

export const FileChange = struct({
  path: t.string,
  status: described(t.string, 'added, deleted, modified or renamed'),
  additions: Count,
  deletions: Count,
  patch: t.string,
  oldPath: described(nullable(t.string), 'Where a renamed file was.'),
  binary: flag,
  folded: described(flag, 'The patch was left out. Ask for it by its path.'),
})
export type FileChange = t.TypeOf<typeof FileChange>

export const Diff = struct({
  files: list(FileChange),
  tree: described(nullable(t.string), "The id of the task's files, for expectTree."),
  conflicts: described(
    withDefault(list(t.string), []),
    'With unmerged, the files that would conflict.',
  ),
})
export type Diff = t.TypeOf<typeof Diff>

const { patch: _patch, folded: _folded, ...listed } = FileChange.type.type.props

export const DiffSize = struct({ count: Count, additions: Count, deletions: Count })
export type DiffSize = t.TypeOf<typeof DiffSize>

/** A diff in short: its totals, and its first few files. */
export const Changed = struct({
  count: Count,
  additions: Count,
  deletions: Count,
  files: list(struct(listed)),
})
export type Changed = t.TypeOf<typeof Changed>

export const totalsOf = (files: readonly Changed['files'][number][]): DiffSize => ({
  count: files.length,
  additions: files.reduce((sum, { additions }) => sum + additions, 0),
  deletions: files.reduce((sum, { deletions }) => sum + deletions, 0),
})
