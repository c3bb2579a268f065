import * as t from 'io-ts'
import { described, list, nullable, struct, withDefault } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'

export const FileChange = struct({
  path: t.string,
  status: described(t.string, 'added, deleted, modified or renamed'),
  additions: Count,
  deletions: Count,
  patch: t.string,
  oldPath: described(nullable(t.string), 'Where a renamed file was.'),
  binary: withDefault(t.boolean, false),
  folded: described(
    withDefault(t.boolean, false),
    'The patch was left out. Ask for it by its path.',
  ),
})
export type FileChange = t.TypeOf<typeof FileChange>

export const Diff = struct({ files: list(FileChange) })
export type Diff = t.TypeOf<typeof Diff>
