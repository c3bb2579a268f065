// The commands that run no agent: each makes its request, prints the reply and exits.
import { readTextFile } from '@baton/agents'
import { expandPath } from '@baton/git'
import type { Routes, Task, TaskSummary } from '@baton/shared'
import { limits, type BodyOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  exitCodes,
  print,
  printJson,
  printResult,
  printStatus,
  sanitize,
} from '../core/terminal.js'
import type { Failure } from '../core/terminal.js'
import { describeTask, describeTaskList } from './describe.js'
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

export const rename = (id: string, words: string[], options: SessionOptions): Promise<number> => {
  const body = { title: words.join(' ').trim() || null }
  const describe = (task: Task): string => sanitize(`${task.id}  ${task.title}`)
  return withTask(id, options, (session, task) =>
    printReply(options, describe, request(session, 'renameTask', { params: task, body })),
  )
}

const describeCancel = ({ id, status: { type } }: Task): string =>
  type === 'cancelled' ? `${id}  cancelled` : `${id}  ${type}, and git has been stopped`

export const cancel = (id: string, options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, task) =>
    printReply(options, describeCancel, request(session, 'cancelTask', { params: task })),
  )

export const deleteTask = (id: string, options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, task) =>
    pipe(
      request(session, 'deleteTask', { params: task }),
      TE.map((reply) =>
        printResult(options, reply, sanitize(`${reply.id}  deleted\n${reply.detail}`.trim())),
      ),
    ),
  )

/** The flags of merge, resolve and push are named as the fields of their requests. */
export type MergeOptions = SessionOptions & BodyOf<Routes['pushTask']>

/** What to do about a refused merge or push, by the reason that the server gives. */
const hints: Readonly<Record<string, string>> = {
  conflict: 'Use baton resolve.',
  unfinished: 'Or use --anyway.',
  undoes: 'To confirm, use --anyway.',
  hook: 'To skip the hooks, use --no-verify.',
  base_branch: 'Use --into.',
  task_branch: 'Use --from.',
}

const withHint = TE.mapLeft((failure: Failure): Failure => {
  const hint = failure.type === 'refused' && hints[failure.problem.reason ?? '']
  return hint ? { ...failure, message: `${failure.message} ${hint}` } : failure
})

export const merge = (id: string, options: MergeOptions): Promise<number> => {
  const { message, into, from, anyway, expectTree } = options
  const body = { message, into, from, anyway, expectTree }
  const describe = ({ merged }: Task): string =>
    `Merged into ${merged?.branch} as ${merged?.commit}`
  return withTask(id, options, (session, task) =>
    printReply(options, describe, withHint(request(session, 'mergeTask', { params: task, body }))),
  )
}

/** commander reads `--no-verify` as `verify`. */
export const push = async (
  id: string,
  options: MergeOptions & { readonly verify: boolean; readonly bodyFile?: string },
): Promise<number> => {
  const { message, into, from, anyway, expectTree, remote, pullRequest, title, follow } = options
  const text = options.bodyFile ? await readTextFile(expandPath(options.bodyFile)) : options.body
  const asked = { remote, pullRequest, title, body: text?.replaceAll('\r\n', '\n'), follow }
  const body = { message, into, from, anyway, expectTree, ...asked, noVerify: !options.verify }
  const describe = ({ pushed, branch }: Task): string =>
    sanitize(`Pushed ${from ?? branch} to ${pushed?.remote} ${pushed?.pullRequest ?? ''}`.trim())
  return withTask(id, options, (session, task) => {
    if (follow && !session.lasts) printStatus('It is followed only while baton serve runs.')
    return printReply(
      options,
      describe,
      withHint(request(session, 'pushTask', { params: task, body })),
    )
  })
}
