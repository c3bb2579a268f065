// The commands that move a task's record or files: export, import, clean, kept and restore.
import { createReadStream } from 'node:fs'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { decodeText, writeAtomically } from '@baton/agents'
import { expandPath, isGitUrl } from '@baton/git'
import { findShapeProblem } from '@baton/orchestrator'
import { TaskExport, type Task } from '@baton/shared'
import { decodeJson, limits, mebibytes, plural, type KeptTask } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  exitCodes,
  fail,
  failed,
  formatTable,
  print,
  printJson,
  printResult,
  printStatus,
  sanitize,
  usageError,
} from '../core/terminal.js'
import type { Failure } from '../core/terminal.js'
import { minuteOf, shortId } from './describe.js'
import { refused, request, type Attempt } from './request.js'
import { withSession, withTask, type Session, type SessionOptions } from './session.js'

type ExportOptions = SessionOptions & { readonly markdown?: boolean; readonly out?: string }

async function* withNewline(
  chunks: AsyncIterable<Uint8Array> | Iterable<string>,
): AsyncGenerator<Uint8Array | string> {
  yield* chunks
  yield '\n'
}

export const exportTask = (
  id: string,
  { markdown, out, ...options }: ExportOptions,
): Promise<number> =>
  withTask(id, options, (session, task) => async () => {
    const asText = TE.map((it: { markdown: string }) => [sanitize(it.markdown).trimEnd()])
    const content = markdown
      ? await asText(request(session, 'report', { params: task }))()
      : E.mapLeft(refused)(await session.streamExport(task.id))
    if (E.isLeft(content)) return content
    const text = Readable.from(withNewline(content.right))
    await (out ? writeAtomically(out, text) : pipeline(text, process.stdout, { end: false }))
    return E.right(exitCodes.done)
  })

/** Reads no further than the limit, so that a wrong file is refused quickly. */
const readExport = async (file: string): Promise<E.Either<string, TaskExport>> => {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    if ((size += chunk.length) > limits.importBytes)
      return E.left(`It is over the limit of ${mebibytes(limits.importBytes)}.`)
    chunks.push(chunk)
  }
  const text = decodeText(Buffer.concat(chunks), file)
  const problem = findShapeProblem(Buffer.from(text))
  return problem
    ? E.left(`It was not read, because ${problem}.`)
    : decodeJson(TaskExport, text, 'the file')
}

const repoOf = ({ repo, url }: SessionOptions): string | undefined =>
  repo && (url || isGitUrl(repo) ? repo : expandPath(repo))

export const importTask = async (file: string, options: SessionOptions): Promise<number> => {
  const body = await readExport(file)
  if (E.isLeft(body))
    return fail(`Nothing was imported: ${file} is not a whole export. ${body.left}`)
  const parts = { query: { repo: repoOf(options) }, body: body.right }
  return withSession(options, (session) =>
    TE.map((task: Task) => printResult(options, task, task.id))(
      request(session, 'importTask', parts),
    ),
  )
}

export const clean = (options: SessionOptions & { readonly dryRun?: boolean }): Promise<number> =>
  withSession(options, (session) => async () => {
    const reply = await request(session, 'clean', { body: { dryRun: options.dryRun } })()
    if (E.isLeft(reply)) return reply
    const { items, folders, spares, programs } = reply.right
    const is = options.dryRun ? 'would be' : 'is'
    const lines = [
      ...items.map((it) => `${shortId(it.id)}  ${it.worktree}\n  ${it.detail}`),
      ...folders.map((path) => `${path}\n  It was kept ready for checks, and ${is} removed.`),
      ...spares.map((path) => `${path}\n  It was kept ready for the next task, and ${is} removed.`),
      ...programs.map(
        (it) =>
          `${shortId(it.taskId)}  ${it.agentName}\n  Its program was kept running for the next message, and ${is} ended.`,
      ),
    ]
    if (options.json) printJson(reply.right)
    else for (const line of lines) print(sanitize(line))
    const freed = plural(items.filter((it) => it.freed).length, 'worktree')
    if (!options.dryRun) printStatus(`Freed ${freed}. A task gets its own back when it goes on.`)
    return E.right(exitCodes.done)
  })

const listKept = (session: Session, options: SessionOptions): Attempt<readonly KeptTask[]> =>
  pipe(
    request(session, 'listKept', { query: { repo: repoOf(options), limit: limits.pageItems } }),
    TE.map(({ items, skipped }) => {
      for (const { reason } of skipped) printStatus(sanitize(reason))
      return items
    }),
  )

export const kept = (options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      listKept(session, options),
      TE.map((items) => {
        const rows = items.map((it) => [
          shortId(it.taskId),
          minuteOf(it.deletedAt),
          it.repo,
          it.title ?? '',
        ])
        const table = formatTable([['ID', 'DELETED', 'REPOSITORY', 'DESCRIPTION'], ...rows])
        return printResult(
          options,
          { items },
          items.length > 0 ? sanitize(table) : 'No deleted task has kept files.',
        )
      }),
    ),
  )

const findKeptId = (items: readonly KeptTask[], typed: string): E.Either<Failure, string> => {
  const prefix = typed.trim().toLowerCase()
  const [id, other] = new Set(
    items.map(({ taskId }) => taskId).filter((it) => prefix && it.startsWith(prefix)),
  )
  if (!id)
    return E.left(
      failed(
        `No deleted task with kept files has an id that begins with "${typed}". See baton kept.`,
      ),
    )
  return other
    ? E.left(usageError(`Several ids begin with "${typed}". See baton kept.`))
    : E.right(id)
}

export const restore = (typed: string, options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      listKept(session, options),
      TE.flatMapEither((items) => findKeptId(items, typed)),
      TE.flatMap((id) =>
        request(session, 'restoreKept', { params: { id }, body: { repo: repoOf(options) } }),
      ),
      TE.map(({ items }) => {
        const lines = items.map(
          ({ branch, repo }) => `The files are on the branch ${branch} in ${repo}.`,
        )
        return printResult(options, { items }, sanitize(lines.join('\n')))
      }),
    ),
  )
