// `baton diff`: what a task or one of its handoffs has changed.
import type { Client, FileChange, Routes } from '@baton/shared'
import { plural, totalsOf, type QueryOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { exitCodes, failed, formatTable, print, printJson } from '../core/terminal.js'
import { printStatus, sanitize } from '../core/terminal.js'
import { request, type Attempt } from './request.js'
import { withTask, type SessionOptions } from './session.js'

interface DiffOptions extends SessionOptions {
  readonly stat?: boolean
  readonly unmerged?: boolean
  readonly since?: string
}

const describeFiles = (files: readonly FileChange[]): string => {
  const rows = files.map(({ status, oldPath, path, binary, additions, deletions }) => [
    status,
    oldPath ? `${oldPath} → ${path}` : path,
    binary ? 'binary' : `+${additions} -${deletions}`,
  ])
  const { count, additions, deletions } = totalsOf(files)
  return `${formatTable(rows)}\n${plural(count, 'file')}, +${additions} -${deletions}`
}

/** A list of changes leaves the large patches out. Each of those takes a request of its own. */
const unfold =
  (client: Client, id: string, query: QueryOf<Routes['diff']>) =>
  (file: FileChange): Attempt<FileChange> =>
    file.folded
      ? pipe(
          request(client, 'diff', { params: { id }, query: { ...query, path: file.path } }),
          TE.map(({ files }) => files[0] ?? file),
        )
      : TE.right(file)

const printPatches = (files: readonly FileChange[]): E.Either<string, number> => {
  for (const { patch } of files)
    process.stdout.write(process.stdout.isTTY ? sanitize(patch) : patch)
  const tooLarge = files.filter(({ folded }) => folded).map(({ path }) => path)
  return tooLarge.length > 0
    ? E.left(`These patches are too large, and were left out: ${tooLarge.join(', ')}.`)
    : E.right(exitCodes.done)
}

export const diff = (
  typedId: string,
  handoffIndex: number | undefined,
  options: DiffOptions,
): Promise<number> =>
  withTask(typedId, options, (session, { id }) => async () => {
    const { unmerged, since } = options
    const query = { handoffIndex, unmerged, since, patches: !options.stat }
    const read = await request(session, 'diff', { params: { id }, query })()
    if (E.isLeft(read)) return read
    const listed = read.right.files
    const files = options.stat
      ? E.right(listed)
      : await TE.traverseSeqArray(unfold(session, id, query))(listed)()
    if (E.isLeft(files)) return files
    const { conflicts } = read.right
    if (conflicts.length > 0)
      printStatus(sanitize(`A merge would conflict in ${conflicts.join(', ')}.`))
    if (options.json) printJson({ ...read.right, files: files.right })
    else if (listed.length === 0) printStatus('No file has changed.')
    else if (options.stat) print(describeFiles(listed))
    else return E.mapLeft(failed)(printPatches(files.right))
    return E.right(exitCodes.done)
  })
