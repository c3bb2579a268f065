// One turn on a worker, from its claim to the report of its end.
import { randomUUID } from 'node:crypto'
import { runTurn, type Machine, type TurnResult } from '@baton/agents'
import {
  failure,
  furnish,
  keyedQueue,
  linkWorktree,
  openTurnHost,
  packOf,
  pause,
  placeAttachments,
  protocol,
  takeSnapshot,
} from '@baton/orchestrator/for-cluster'
import type { Site, Ticket, TurnLink } from '@baton/orchestrator/for-cluster'
import { messageOf, unknownUsage } from '@baton/shared/internal'
import type { Folders } from './folders.js'
import { bytesIn, valueIn, type Servers } from './servers.js'
import type { Savers } from './tool-relay.js'
import { lineFor, STALE, type Line, type Post } from './line.js'
import type { Outbox } from './outbox.js'

/** How long a turn that was told to stop goes on trying to report that. */
const LAST_WORDS_MS = 30_000

export interface Bench {
  readonly name: string
  readonly token: string
  readonly servers: Servers
  readonly folders: Folders
  readonly machine: Machine
  readonly mcpUrl: string
  readonly savers: Savers
  readonly outbox: Outbox
  /** For each claimed turn's token, the function that stops it. */
  readonly stoppers: Map<string, () => void>
  readonly snapshotMs: number
  readonly report: (error: unknown) => void
}

const run = async (
  bench: Bench,
  job: protocol.Assignment,
  line: Line,
  site: Site,
  signal: AbortSignal,
): Promise<void> => {
  const { machine, report } = bench
  const { request, token, silenceSeconds } = job
  const caller = {
    taskId: request.taskId,
    handoffIndex: request.handoffIndex,
    attempt: request.turn,
    phaseIndex: null,
  }
  const inOrder = keyedQueue()
  let sent = job.files.snapshot
  /** Sends the files with a report, as what they add to the last ones sent. */
  const withFiles = (say: (snapshot: string) => object | null): Promise<void> =>
    inOrder('files', async () => {
      await linkWorktree(site)
      const snapshot = await takeSnapshot(site.path, `${site.taskId}/made`, undefined, sent)
      const said = say(snapshot)
      const pack = snapshot === sent ? null : await packOf(site.repo, [snapshot], [sent])
      if (said && (await line.tell(said, pack))) sent = snapshot
    })
  const save = (): Promise<void> =>
    withFiles((snapshot) => (snapshot === sent ? null : { type: 'NoteSnapshot', snapshot }))
  const send: TurnLink['send'] = async (command) => (
    command.type === 'RecordIntent' && (await save()),
    line.send(command)
  )
  const slot = { take: async () => true, free: () => undefined }
  const host = openTurnHost({ ...line, send }, { caller, signal, silenceSeconds, slot })
  const over = new AbortController()
  const keepSending = async (): Promise<void> => {
    for (
      await pause(bench.snapshotMs, over.signal);
      !over.signal.aborted;
      await pause(bench.snapshotMs, over.signal)
    )
      await save().catch(report)
  }
  const work = async (): Promise<TurnResult> => {
    await placeAttachments(site.path, job.attachments, async (filename) =>
      bytesIn(await line.post('attachment', filename)),
    )
    await furnish(site, {
      ...host,
      room: host.waitForCapacity,
      machine,
      config: async () => {
        for (const name of job.copy)
          host.emit({
            type: 'progress',
            content: `Did not copy ${name}, because a worker has no checkout to copy from.`,
          })
        return { copy: [], setup: job.setup }
      },
      note: async () => null,
    })
    const sending = keepSending()
    bench.savers.set(token, save)
    return runTurn(
      machine,
      { ...request, cwd: site.path, mcp: { url: bench.mcpUrl, token } },
      host,
    ).finally(() => (over.abort(), bench.savers.delete(token), sending))
  }
  const result = await work()
    .catch((error: unknown) => stoppedOr(signal, error))
    .finally(host.close)
  await line.activity.flush()
  await withFiles((snapshot) => ({ type: 'EndTurn', ...result, snapshot }))
}

const stoppedOr = (signal: AbortSignal, error: unknown): TurnResult =>
  signal.aborted
    ? { ending: { type: 'stopped' }, output: '', usage: unknownUsage }
    : failure(`The worker could not run the turn. ${messageOf(error)}`)

const see = async (
  bench: Bench,
  job: protocol.Assignment,
  cancelled: AbortSignal,
): Promise<void> => {
  const { servers, name, stoppers } = bench
  const { token, request } = job
  const [stop, silenced] = [new AbortController(), new AbortController()]
  const halt = (): void => {
    if (!stop.signal.aborted) setTimeout(() => silenced.abort(), LAST_WORDS_MS).unref()
    stop.abort()
  }
  stoppers.set(token, halt)
  if (cancelled.aborted) halt()
  const post: Post = async (path, body) => {
    const reply = await servers.send(
      `/worker/${path}`,
      token,
      JSON.stringify(body),
      silenced.signal,
    )
    // The turn has been given to another worker, or has ended without this one.
    if (reply.status === STALE) halt()
    return reply
  }
  const sendBatch = (batch: object): Promise<void> =>
    bench.outbox({ ...batch, token }, silenced.signal)
  const line = lineFor(post, sendBatch, job.seq, silenced.signal, bench.report)
  const end = (result: TurnResult): Promise<unknown> =>
    line.tell({ type: 'EndTurn', ...result, snapshot: null })
  // The program's conversation is on another machine, so the server rebuilds it from the record.
  if (request.session && job.sessionOn !== name)
    return void (await end({ ending: { type: 'forgot' }, output: '', usage: unknownUsage }))
  const fetch = async (have: readonly string[]): Promise<Uint8Array> =>
    bytesIn(await post('pack', { commit: job.files.snapshot, have }))
  await bench.folders
    .withWorktree(request.taskId, job.files, fetch, (site) =>
      run(bench, job, line, site, stop.signal),
    )
    .catch((error: unknown) => {
      // After a recorded call the handoff closes all the same, so the activity tells of the fault too.
      line.activity.add({
        taskId: request.taskId,
        handoffIndex: request.handoffIndex,
        type: 'error',
        content: `The worker ${name} could not get or save the files. ${messageOf(error)}`,
        phaseIndex: null,
        timestamp: new Date().toISOString(),
      })
      return line.activity.flush().then(() => end(stoppedOr(stop.signal, error)))
    })
}

export const takeTurn = async (
  bench: Bench,
  ticket: Ticket,
  cancelled: AbortSignal,
  heartbeatMs: number,
): Promise<void> => {
  // A worker that reaches no server lets the turn go back to the queue.
  const patience = AbortSignal.timeout(3 * heartbeatMs)
  const claimed = await bench.servers.send(
    '/worker/claim',
    bench.token,
    JSON.stringify({ ticket, worker: bench.name, claim: randomUUID() }),
    AbortSignal.any([cancelled, patience]),
  )
  if (patience.aborted || claimed.status === STALE || claimed.status === 404) return
  const job = valueIn(protocol.Assignment, claimed)
  const stop = (): void => bench.stoppers.get(job.token)?.()
  cancelled.addEventListener('abort', stop)
  await see(bench, job, cancelled).finally(() => {
    cancelled.removeEventListener('abort', stop)
    bench.stoppers.delete(job.token)
  })
}
