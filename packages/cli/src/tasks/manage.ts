// The commands that read tasks, or change them without running an agent.
import { text as readAll } from 'node:stream/consumers'
import { readTextFile, writeAtomically } from '@baton/agents'
import { expandPath } from '@baton/orchestrator'
import { TaskExport, type Result, type Task, type TaskSummary } from '@baton/shared'
import { clip, decodeJson, firstLine, limits, plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { exitCodes, print, printJson, printTable, tame, tell } from '../terminal.js'
import { printTask, short, statusText } from './describe.js'
import { accepted, inSession, wholeId, type Session, type SessionOptions } from './session.js'

/** Prints the Task that `act` gives, as JSON or as `say` does. */
const onTask = (
  typed: string,
  options: SessionOptions,
  act: (session: Session, params: { id: string }) => Promise<Task>,
  say: (task: Task) => void,
): Promise<number> =>
  inSession(options, async (session) => {
    const task = await act(session, { id: await wholeId(session, typed) })
    ;(options.json ? printJson : say)(task)
    return exitCodes.done
  })

export interface ListOptions extends SessionOptions {
  readonly status?: string
  readonly search?: string
  readonly limit: number
}

export const list = (options: ListOptions): Promise<number> =>
  inSession(options, async (session) => {
    const { status, search: q, limit } = options
    const items: TaskSummary[] = []
    for await (const item of session.items('listTasks', {
      query: { status, q, limit: Math.min(limit, limits.pageItems) },
    }))
      if (items.push(await accepted(Promise.resolve(item))) === limit) break
    const rows = items.map((it) => [
      short(it.id),
      statusText(it.status),
      it.updatedAt.replace(/:[\d.]+Z/, 'Z'),
      `${it.forkedFrom ? '(fork) ' : ''}${clip(firstLine(it.description), 70)}`,
    ])
    if (options.json) printJson({ items })
    else if (items.length === 0) tell('There is no task. Start one with baton run.')
    else printTable([['ID', 'STATUS', 'CHANGED', 'DESCRIPTION'], ...rows])
    return exitCodes.done
  })

export const show = (id: string, options: SessionOptions): Promise<number> =>
  onTask(id, options, ({ call }, params) => accepted(call('getTask', { params })), printTask)

export const cancel = (id: string, options: SessionOptions): Promise<number> =>
  onTask(
    id,
    options,
    ({ call }, params) => accepted(call('cancelTask', { params })),
    (task) => print(`${task.id}  cancelled`),
  )

export interface MergeOptions extends SessionOptions {
  readonly message?: string
  readonly into?: string
  readonly from?: string
  readonly anyway?: boolean
  readonly remote?: string
  readonly pullRequest?: boolean
}

const remedies: Readonly<Record<string, string>> = {
  conflict: 'Use baton resolve.',
  unfinished: 'Or use --anyway.',
  base_branch: 'Use --into.',
  task_branch: 'Use --from.',
}

const withRemedy = async (reply: Promise<Result<Task>>): Promise<Task> => {
  const result = await reply
  const remedy = E.isLeft(result) && remedies[result.left.reason ?? '']
  if (E.isLeft(result) && remedy) throw new Error(`${result.left.detail} ${remedy}`)
  return accepted(reply)
}

export const merge = (
  id: string,
  { message, into, from, anyway, ...options }: MergeOptions,
): Promise<number> =>
  onTask(
    id,
    options,
    ({ call }, params) =>
      withRemedy(call('mergeTask', { params, body: { message, into, from, anyway } })),
    ({ merged }) => print(`Merged into ${merged?.branch} as ${merged?.commit}`),
  )

export const push = (
  id: string,
  { message, into, from, anyway, remote, pullRequest, ...options }: MergeOptions,
): Promise<number> =>
  onTask(
    id,
    options,
    ({ call }, params) =>
      withRemedy(
        call('pushTask', { params, body: { message, into, from, anyway, remote, pullRequest } }),
      ),
    ({ pushed, branch }) =>
      print(`Pushed ${from ?? branch} to ${pushed?.remote} ${pushed?.pullRequest ?? ''}`.trim()),
  )

export interface ExportOptions extends SessionOptions {
  readonly markdown?: boolean
  readonly out?: string
}

export const exportTask = (id: string, options: ExportOptions): Promise<number> =>
  inSession(options, async (session) => {
    const params = { id: await wholeId(session, id) }
    const text = options.markdown
      ? tame((await accepted(session.call('report', { params }))).markdown).trimEnd()
      : JSON.stringify(await accepted(session.call('exportTask', { params })))
    if (options.out) await writeAtomically(options.out, `${text}\n`)
    else print(text)
    return exitCodes.done
  })

export const importTask = async (file: string, options: SessionOptions): Promise<number> => {
  const text = file === '-' ? await readAll(process.stdin) : await readTextFile(file)
  const body = decodeJson(TaskExport, text, 'the file')
  if (E.isLeft(body))
    throw new Error(`Nothing was imported: ${file} is not a whole export. ${body.left}`)
  return inSession(options, async ({ call }) => {
    const repo = options.repo && (options.url ? options.repo : expandPath(options.repo))
    const task = await accepted(call('importTask', { query: { repo }, body: body.right }))
    if (options.json) printJson(task)
    else print(task.id)
    return exitCodes.done
  })
}

export const clean = (options: SessionOptions & { readonly dryRun?: boolean }): Promise<number> =>
  inSession(options, async ({ call }) => {
    const { items } = await accepted(call('clean', { body: { dryRun: options.dryRun } }))
    if (options.json) printJson({ items })
    else
      for (const { id, worktree, detail } of items)
        print(tame(`${short(id)}  ${worktree}\n  ${detail}`))
    if (!options.dryRun)
      tell(
        `Freed ${plural(items.filter(({ freed }) => freed).length, 'worktree')}. A task gets its own back when it goes on.`,
      )
    return exitCodes.done
  })
