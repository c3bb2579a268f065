// The commands that run no agent: each makes its request, prints the reply and exits.
import { text as readAll } from 'node:stream/consumers'
import { readTextFile, writeAtomically } from '@baton/agents'
import { expandPath } from '@baton/git'
import { TaskExport, type Routes, type Task, type TaskSummary } from '@baton/shared'
import { decodeJson, limits, plural, type BodyOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  exitCodes,
  fail,
  print,
  printJson,
  printResult,
  printStatus,
  sanitize,
} from '../core/terminal.js'
import type { Failure } from '../core/terminal.js'
import { describeTask, describeTaskList, shortId } from './describe.js'
import { refused, request, type Attempt } from './request.js'
import { withSession, withTask, type SessionOptions } from './session.js'

const printReply = (
  options: SessionOptions,
  describe: (task: Task) => string,
  reply: Attempt<Task>,
): Attempt<number> => TE.map((task: Task) => printResult(options, task, describe(task)))(reply)

interface ListOptions extends SessionOptions {
  readonly status?: string
  readonly search?: string
  readonly limit: number
}

export const list = ({ status, search, limit, ...options }: ListOptions): Promise<number> =>
  withSession(options, (session) => async () => {
    const query = { status, q: search, limit: Math.min(limit, limits.pageItems) }
    const items: TaskSummary[] = []
    for await (const item of session.items('listTasks', { query })) {
      if (E.isLeft(item)) return E.left(refused(item.left))
      if (items.push(item.right) === limit) break
    }
    if (options.json) printJson({ items })
    else if (items.length === 0) printStatus('There is no task. Start one with baton run.')
    else print(describeTaskList(items))
    return E.right(exitCodes.done)
  })

export const show = (id: string, options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, task) =>
    printReply(options, describeTask, request(session, 'getTask', { params: task })),
  )

const describeCancel = ({ id, status: { type } }: Task): string =>
  type === 'cancelled' ? `${id}  cancelled` : `${id}  ${type}, and git has been stopped`

export const cancel = (id: string, options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, task) =>
    printReply(options, describeCancel, request(session, 'cancelTask', { params: task })),
  )

/** The flags of merge, resolve and push are named as the fields of their requests. */
export type MergeOptions = SessionOptions & BodyOf<Routes['pushTask']>

/** What to do about a refused merge or push, by the reason that the server gives. */
const hints: Readonly<Record<string, string>> = {
  conflict: 'Use baton resolve.',
  unfinished: 'Or use --anyway.',
  base_branch: 'Use --into.',
  task_branch: 'Use --from.',
}

const withHint = TE.mapLeft((failure: Failure): Failure => {
  const hint = failure.type === 'refused' && hints[failure.problem.reason ?? '']
  return hint ? { ...failure, message: `${failure.message} ${hint}` } : failure
})

export const merge = (id: string, options: MergeOptions): Promise<number> => {
  const { message, into, from, anyway } = options
  const body = { message, into, from, anyway }
  const describe = ({ merged }: Task): string =>
    `Merged into ${merged?.branch} as ${merged?.commit}`
  return withTask(id, options, (session, task) =>
    printReply(options, describe, withHint(request(session, 'mergeTask', { params: task, body }))),
  )
}

export const push = (id: string, options: MergeOptions): Promise<number> => {
  const { message, into, from, anyway, remote, pullRequest } = options
  const body = { message, into, from, anyway, remote, pullRequest }
  const describe = ({ pushed, branch }: Task): string =>
    `Pushed ${from ?? branch} to ${pushed?.remote} ${pushed?.pullRequest ?? ''}`.trim()
  return withTask(id, options, (session, task) =>
    printReply(options, describe, withHint(request(session, 'pushTask', { params: task, body }))),
  )
}

type ExportOptions = SessionOptions & { readonly markdown?: boolean; readonly out?: string }

export const exportTask = (id: string, options: ExportOptions): Promise<number> =>
  withTask(id, options, (session, task) => async () => {
    const asJson = TE.map(JSON.stringify)
    const asMarkdown = TE.map((it: { markdown: string }) => sanitize(it.markdown).trimEnd())
    const text = options.markdown
      ? await asMarkdown(request(session, 'report', { params: task }))()
      : await asJson(request(session, 'exportTask', { params: task }))()
    if (E.isLeft(text)) return text
    if (options.out) await writeAtomically(options.out, `${text.right}\n`)
    else print(text.right)
    return E.right(exitCodes.done)
  })

export const importTask = async (file: string, options: SessionOptions): Promise<number> => {
  const text = file === '-' ? await readAll(process.stdin) : await readTextFile(file)
  const body = decodeJson(TaskExport, text, 'the file')
  if (E.isLeft(body))
    return fail(`Nothing was imported: ${file} is not a whole export. ${body.left}`)
  const repo = options.repo && (options.url ? options.repo : expandPath(options.repo))
  const parts = { query: { repo }, body: body.right }
  return withSession(options, (session) =>
    printReply(options, ({ id }) => id, request(session, 'importTask', parts)),
  )
}

export const clean = (options: SessionOptions & { readonly dryRun?: boolean }): Promise<number> =>
  withSession(options, (session) => async () => {
    const reply = await request(session, 'clean', { body: { dryRun: options.dryRun } })()
    if (E.isLeft(reply)) return reply
    const { items } = reply.right
    if (options.json) printJson({ items })
    else
      for (const it of items) print(sanitize(`${shortId(it.id)}  ${it.worktree}\n  ${it.detail}`))
    const freed = plural(items.filter((it) => it.freed).length, 'worktree')
    if (!options.dryRun) printStatus(`Freed ${freed}. A task gets its own back when it goes on.`)
    return E.right(exitCodes.done)
  })
