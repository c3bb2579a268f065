// The commands that show a task's work, and change nothing: logs, diff and open.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client, FileChange, Routes, Task } from '@baton/shared'
import { plural, totalsOf, type QueryOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { openBrowser } from '../core/browser.js'
import { exitCodes, failed, formatTable, print, printJson, printResult, printStatus, sanitize } from '../core/terminal.js'
import type { Failure } from '../core/terminal.js'
import { describeStop, shortId } from './describe.js'
import { followUntilStopped, hasStopped, RECONNECT_MS, type Follower } from './follow.js'
import { BEGINNING, progressReader, type Entry } from './progress.js'
import { findTask, request, type Attempt } from './request.js'
import { inSession, needsServer, withSession, withTask, type Session, type SessionOptions } from './session.js'
import { transcript, type Transcript } from './transcript.js'

type LogsOptions = SessionOptions & { readonly follow?: boolean; readonly full?: boolean }

const jsonLines: Transcript = {
  add: (entry: Entry) => entry.type === 'activity' && print(JSON.stringify(entry.event)),
  endLine: () => undefined,
}

/** Reads the log once, or with `follow` until the task stops. Null if the server goes before that. */
const readLog = async (
  session: Session,
  id: string,
  show: Follower['show'],
  follow: boolean,
): Promise<E.Either<Failure, Task | null>> => {
  if (follow && !session.alone) return followUntilStopped(session, id, { show })
  await show(session, true)
  return request(session, 'getTask', { params: { id } })()
}

/** It never takes the task over, and Ctrl-C leaves the task running. */
export const logs = (typedId: string, { follow = false, full, ...options }: LogsOptions): Promise<number> =>
  withTask(typedId, options, (first, { id }) => {
    const write = (text: string): void => void process.stdout.write(text)
    const { add, endLine } = options.json ? jsonLines : transcript({ write, full, withDialogue: true })
    const readProgress = progressReader(id, BEGINNING)
    const show: Follower['show'] = async (client, isLast) =>
      (await readProgress(client, isLast)).forEach(add)
    const readThrough = async (session: Session): Promise<E.Either<Failure, number>> => {
      const end = await readLog(session, id, show, follow).finally(endLine)
      if (E.isLeft(end)) return end
      if (!end.right) return sleep(RECONNECT_MS).then(() => inSession(options, readThrough))
      const isStranded = session.alone && !hasStopped(end.right)
      if (isStranded) printStatus(`No server is running this task. Use baton resume ${shortId(id)}.`)
      else if (hasStopped(end.right)) printStatus(describeStop(end.right))
      return E.right(follow && isStranded ? exitCodes.needsUser : exitCodes.done)
    }
    return () => readThrough(first)
  })

interface DiffOptions extends SessionOptions {
  readonly stat?: boolean
  readonly unmerged?: boolean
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
  for (const { patch } of files) process.stdout.write(process.stdout.isTTY ? sanitize(patch) : patch)
  const tooLarge = files.filter(({ folded }) => folded).map(({ path }) => path)
  return tooLarge.length > 0
    ? E.left(`These patches are too large, and were left out: ${tooLarge.join(', ')}.`)
    : E.right(exitCodes.done)
}

export const diff = (typedId: string, handoffIndex: number | undefined, options: DiffOptions): Promise<number> =>
  withTask(typedId, options, (session, { id }) => async () => {
    const query = { handoffIndex, unmerged: options.unmerged, patches: !options.stat }
    const read = await request(session, 'diff', { params: { id }, query })()
    if (E.isLeft(read)) return read
    const listed = read.right.files
    const files = options.stat ? E.right(listed) : await TE.traverseSeqArray(unfold(session, id, query))(listed)()
    if (E.isLeft(files)) return files
    const { conflicts } = read.right
    if (conflicts.length > 0) printStatus(sanitize(`A merge would conflict in ${conflicts.join(', ')}.`))
    if (options.json) printJson({ ...read.right, files: files.right })
    else if (listed.length === 0) printStatus('No file has changed.')
    else if (options.stat) print(describeFiles(listed))
    else return E.mapLeft(failed)(printPatches(files.right))
    return E.right(exitCodes.done)
  })

export const open = (typedId: string | undefined, options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      needsServer(session, 'baton open'),
      TE.flatMap(() =>
        typedId === undefined
          ? TE.as(request(session, 'server', {}), '/')
          : pipe(findTask(session, typedId), TE.map(({ id }) => `/tasks/${id}`)),
      ),
      TE.map((path) => {
        const page = `${session.url.replace(/\/+$/, '')}${path}#token=`
        const address = page + encodeURIComponent(session.token)
        if (process.stdout.isTTY) openBrowser(address)
        // A token that the user has set may be a secret of many machines.
        const url = process.env.BATON_TOKEN ? `${page}$BATON_TOKEN` : address
        return printResult(options, { url }, url)
      }),
    ),
  )
