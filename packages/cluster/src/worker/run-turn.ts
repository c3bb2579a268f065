// One turn on a worker, from its claim to the report of its end.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { runTurn, type TaskSandbox, type TurnHost, type TurnResult } from '@baton/agents'
import { checkOutCachedWorktree, type CachedWorktree, type Worktree } from '@baton/git'
import {
  addAttachments,
  failedTurn,
  fromPromise,
  repeatUntilAborted,
  setUpWorktree,
  withSandbox,
  withTurnHost,
  workingFolder,
  writeAttachments,
} from '@baton/orchestrator'
import type { Fallible, TurnPort } from '@baton/orchestrator'
import { onAbort, withGracePeriod } from '@baton/process'
import type { Attachment } from '@baton/shared'
import { unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { Assignment, TURN_IS_OVER } from '../protocol/messages.js'
import type { Ticket } from '../protocol/queue.js'
import type { WorkerContext } from './context.js'
import { endOfTurn, fileSender, remotePort, type RemotePort } from './remote-port.js'
import { decodeReply } from './servers.js'

/** How long a turn that was told to stop goes on trying to save its files and report that. */
const FINAL_REPORT_MS = 30_000

type Sent = E.Either<string, unknown>

interface Turn {
  readonly worker: WorkerContext
  readonly assignment: Assignment
  readonly port: RemotePort
  readonly stop: AbortSignal
  /** Aborts some time after `stop`. */
  readonly giveUp: AbortSignal
}

const downloadFrom =
  (port: RemotePort) =>
  async (filename: string): Promise<Buffer> => {
    const bytes = await port.fetchBytes('attachment', filename)()
    return E.isRight(bytes) ? bytes.right : Promise.reject(new Error(bytes.left))
  }

const sandboxOf =
  ({ worker, assignment, port }: Turn, worktree: Worktree, host: TurnHost) =>
  <A>(use: (sandbox: TaskSandbox | null) => Fallible<A>): Fallible<A> => {
    const [{ machine }, { sandbox: settings }, { isAllowedByRule }] = [worker, assignment, port]
    return settings
      ? withSandbox({ ...host, machine, worktree, settings, isAllowedByRule }, use)
      : use(null)
  }

const prepare = (turn: Turn, worktree: Worktree, host: TurnHost): Fallible<unknown> => {
  const { worker, assignment, port } = turn
  const { attachments, copy, setup } = assignment
  const config = TE.fromIO(() => {
    for (const name of copy) {
      const content = `Did not copy ${name}, because a worker has no checkout to copy from.`
      host.emit({ type: 'progress', content })
    }
    return { copy: [], setup }
  })
  const options = {
    ...host,
    machine: worker.machine,
    config,
    record: () => TE.right(null),
    withSandbox: sandboxOf(turn, worktree, host),
  }
  return pipe(
    fromPromise(() => workingFolder(worktree.path, assignment.workingFolder)),
    TE.flatMap((cwd) => fromPromise(() => writeAttachments(cwd, attachments, downloadFrom(port)))),
    TE.flatMap(() => setUpWorktree(worktree, options)),
  )
}

const resultOfFault = ({ stop }: Turn, detail: string): TurnResult =>
  stop.aborted
    ? { ending: { type: 'stopped' }, output: '', usage: unknownUsage }
    : failedTurn(`The worker could not run the turn. ${detail}`)

const runInWorktree = async (turn: Turn, worktree: CachedWorktree): Promise<Sent> => {
  const { worker, assignment, port, stop } = turn
  const { request, token, silenceSeconds } = assignment
  const fetchPack = (have: readonly string[]): TE.TaskEither<string, Buffer> =>
    port.fetchBytes('pack', { commit: worktree.snapshot, have })
  const checkedOut = await checkOutCachedWorktree(worktree, fetchPack, stop)()
  if (E.isLeft(checkedOut)) return E.left(checkedOut.left.detail)
  const sendFiles = fileSender(port, worktree, turn.giveUp)
  const saveFiles = sendFiles()
  const cwd = join(worktree.path, assignment.workingFolder ?? '')

  // A recorded call stands even if this worker is then lost, so the files go first.
  const send: TurnPort['send'] = async (report) => {
    const saved = report.type === 'RecordIntent' ? await saveFiles() : E.right(null)
    return E.isLeft(saved) ? (worker.report(saved.left), null) : port.send(report)
  }

  const runProgram = async (host: TurnHost): Promise<TurnResult> => {
    const prepared = await prepare(turn, worktree, host)()
    if (E.isLeft(prepared)) return resultOfFault(turn, prepared.left.detail)
    port.saveFiles = saveFiles
    const over = new AbortController()
    const saveOrReport = TE.mapLeft(worker.report)(saveFiles)
    const saving = repeatUntilAborted(worker.snapshotMs, over.signal, saveOrReport)
    const tools = { mcp: { url: worker.toolRelay.url, token }, answerMcp: worker.toolRelay.answer }
    const whole = { ...request, cwd, worktree: worktree.path, checkout: null, ...tools }
    const ran = await sandboxOf(
      turn,
      worktree,
      host,
    )((sandbox) => TE.fromTask(() => runTurn(worker.machine, { ...whole, sandbox }, host)))()
    over.abort()
    await saving
    return E.isRight(ran) ? ran.right : resultOfFault(turn, ran.left.detail)
  }

  const place = { taskId: request.taskId, handoffIndex: request.handoffIndex, phaseIndex: null }
  const add = (attachments: readonly Attachment[]): Promise<void> =>
    addAttachments(cwd, attachments, downloadFrom(port))
  const options = { place, silenceSeconds, signal: stop, addAttachments: add }
  const result = await withTurnHost({ ...port, send }, options, runProgram)
  await port.activity.flush()
  return sendFiles(result)()
}

const runClaimedTurn = async (turn: Turn): Promise<unknown> => {
  const { worker, assignment, port } = turn
  const { request, sessionOn } = assignment
  const { taskId, handoffIndex } = request
  const endWithoutFiles = (result: TurnResult): Promise<unknown> =>
    TE.mapLeft(worker.report)(port.sendReport(endOfTurn(result, null)))()

  // The program's conversation is on another machine, so the server retells it from the record.
  if (request.session && sessionOn !== worker.name)
    return endWithoutFiles({ ending: { type: 'forgot' }, output: '', usage: unknownUsage })

  const ran = await worker.useWorktree(assignment, (worktree) => runInWorktree(turn, worktree))
  if (E.isRight(ran)) return null
  // After a recorded call the handoff closes whatever the ending, so the activity tells of the fault too.
  const content = `The worker ${worker.name} could not get or save the files. ${ran.left}`
  port.activity.add({ type: 'error', content, taskId, handoffIndex })
  await port.activity.flush()
  return endWithoutFiles(resultOfFault(turn, ran.left))
}

export const claimAndRunTurn = async (
  worker: WorkerContext,
  ticket: Ticket,
  cancelled: AbortSignal,
  heartbeatMs: number,
): Promise<unknown> => {
  // A worker that reaches no server lets the turn go back to the queue.
  const patience = AbortSignal.timeout(3 * heartbeatMs)
  const claim = JSON.stringify({ ticket, worker: worker.name, claim: randomUUID() })
  const until = AbortSignal.any([cancelled, patience])
  const reply = await worker.send('/worker/claim', worker.token, claim, until)()
  if (E.isRight(reply) && (patience.aborted || [TURN_IS_OVER, 404].includes(reply.right.status)))
    return null
  const decoded = E.flatMap(reply, (it) => decodeReply(Assignment, it))
  if (E.isLeft(decoded)) return worker.report(decoded.left)

  const assignment = decoded.right
  const stopping = new AbortController()
  const stop = (): void => stopping.abort()
  const stopListening = onAbort(cancelled, stop)
  return withGracePeriod(stopping.signal, FINAL_REPORT_MS, (giveUp) => {
    const port = remotePort(worker, assignment, stop, giveUp)
    worker.turns.set(assignment.token, port)
    return runClaimedTurn({ worker, assignment, port, stop: stopping.signal, giveUp })
  }).finally(() => (stopListening(), worker.turns.delete(assignment.token)))
}
