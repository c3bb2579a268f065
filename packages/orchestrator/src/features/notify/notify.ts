// Runs the user's `notify` command when a task needs them or ends. It follows the log from a stored
// position, so a crash can repeat a notice and cannot lose one.
import { isDeepStrictEqual } from 'node:util'
import { describeFailure, describeStartFailure, succeeded, withProgram } from '@baton/process'
import type { TaskSummary } from '@baton/shared'
import { clip, isReplayRun, laneOf } from '@baton/shared/internal'
import type { LogRow, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { repeatUntilAborted } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import { argvOf } from '../repositories/config.js'

const LOOK_MS = 500
const TIME_LIMIT_MS = 30_000
/** A command that is its own server stops as soon as its task has, and must still tell of that. */
const LAST_LOOK_MS = 5000
const DETAIL_CHARS = 1000

type NotifyPorts = Ports<'store' | 'machine' | 'server' | 'report'>

/** Call it before the command is first set, so that it is told nothing of the past. */
export const skipEarlierNotices = async (store: Store): Promise<void> =>
  store.keyValues.put('notified', 'position', String(await store.lastPosition()))

const detailOf = ({ status, lastSaid }: TaskSummary): string | null => {
  if (status.type === 'awaiting_input') return status.questions.join(' ')
  if (status.type === 'failed') return status.message
  return status.type === 'waiting' && status.reason !== 'no_report' ? status.detail : lastSaid
}

const noticeOf = (task: TaskSummary, url: string): object => {
  const { id: taskId, title, repo, status, updatedAt: at } = task
  const detail = detailOf(task)
  return {
    event: laneOf(status) === 'attention' ? 'needs_user' : 'ended',
    taskId,
    title,
    repo,
    status: status.type,
    reason: status.type === 'waiting' ? status.reason : null,
    detail: detail && clip(detail, DETAIL_CHARS),
    url: `${url}/tasks/${taskId}`,
    at,
  }
}

/** The last change of each task's status. An import brings its old ones with it. */
const lastChanges = (
  rows: readonly LogRow[],
): ReadonlyMap<string, { readonly position: number; readonly status: TaskSummary['status'] }> => {
  const changes = new Map<string, { position: number; status: TaskSummary['status'] }>()
  for (const { taskId, position, ...row } of rows) {
    const fact = row.kind === 'fact' ? row.entry.fact : null
    if (fact?.type === 'StatusChanged' || fact?.type === 'Imported') changes.delete(taskId)
    if (fact?.type === 'StatusChanged') changes.set(taskId, { position, status: fact.status })
  }
  return changes
}

const runCommand = async (
  { machine, server, report }: NotifyPorts,
  command: string,
  notice: object,
  signal: AbortSignal,
): Promise<void> => {
  const options = {
    argv: argvOf(command),
    cwd: server.dataDir,
    env: machine.env,
    recordsFolder: machine.turnsFolder,
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]),
  }
  const ran = await withProgram(options, (program) => {
    program.write(`${JSON.stringify(notice)}\n`)
    program.endInput()
    return program.read(() => undefined)
  })
  if (E.isLeft(ran)) report(`The notify command failed. ${describeStartFailure(ran.left)}`)
  else if (!succeeded(ran.right)) report(`The notify command failed. ${describeFailure(ran.right)}`)
}

const sendDueNotices = async (ports: NotifyPorts, signal: AbortSignal): Promise<void> => {
  const { store, server } = ports
  const { notify } = await store.readSettings()
  if (!notify || (store.cluster && !(await store.cluster.claim('notify')))) return
  const stored = await store.keyValues.get('notified', 'position')
  if (stored === null) return skipEarlierNotices(store)
  const save = (position: number): Promise<void> =>
    store.keyValues.put('notified', 'position', String(position))
  const rows: LogRow[] = []
  let after = Number(stored)
  for (let more = true; more;) {
    const read = await store.readLog({ after, focus: '' })
    rows.push(
      ...read.rows.filter(
        (row) => row.kind === 'fact' && ['StatusChanged', 'Imported'].includes(row.entry.fact.type),
      ),
    )
    ;[after, more] = [read.reached, read.rows.length > 0]
  }
  for (const [taskId, { position, status }] of lastChanges(rows)) {
    const task =
      ['attention', 'finished'].includes(laneOf(status)) && (await store.readSummary(taskId))
    // What has passed already needs no word.
    if (!task || isReplayRun(task) || !isDeepStrictEqual(task.status, status)) continue
    await runCommand(ports, notify, noticeOf(task, server.url), signal)
    if (signal.aborted) return
    await save(position)
  }
  if (after !== Number(stored)) await save(after)
}

/** Gives the function that stops it, after a last look. */
export const startNotifying = (ports: NotifyPorts): (() => Promise<void>) => {
  const [over, giveUp] = [new AbortController(), new AbortController()]
  const look = (): Promise<void> => sendDueNotices(ports, giveUp.signal).catch(ports.report)
  const looping = repeatUntilAborted(LOOK_MS, over.signal, look)
  return async () => {
    over.abort()
    const timer = setTimeout(() => giveUp.abort(), LAST_LOOK_MS)
    await looping
    if (!ports.store.cluster) await look()
    clearTimeout(timer)
  }
}
