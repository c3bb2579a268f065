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

/** How long a turn that was told to stop goes on trying to report that. */
const LAST_WORDS_MS = 30_000
/** A worker that reaches no server lets the turn go back to the queue. */
const CLAIM_MS = 30_000

export interface Bench {
  readonly name: string
  readonly token: string
  readonly servers: Servers
  readonly folders: Folders
  readonly machine: Machine
  readonly mcpUrl: string
  readonly savers: Savers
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
      machine,
      config: async () => ({ copy: [], setup: job.setup }),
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

export const takeTurn = async (
  bench: Bench,
  ticket: Ticket,
  cancelled: AbortSignal,
): Promise<void> => {
  const { servers, name } = bench
  const patience = AbortSignal.timeout(CLAIM_MS)
  const claimed = await servers.send(
    '/worker/claim',
    bench.token,
    JSON.stringify({ ticket, worker: name, claim: randomUUID() }),
    AbortSignal.any([cancelled, patience]),
  )
  if (patience.aborted) return
  if (claimed.status === STALE || claimed.status === 404) return
  const job = valueIn(protocol.Assignment, claimed)
  const [stop, silenced] = [new AbortController(), new AbortController()]
  const onCancel = (): void => (
    stop.abort(),
    void setTimeout(() => silenced.abort(), LAST_WORDS_MS).unref()
  )
  if (cancelled.aborted) onCancel()
  cancelled.addEventListener('abort', onCancel)
  const post: Post = async (path, body) => {
    const reply = await servers.send(
      `/worker/${path}`,
      job.token,
      JSON.stringify(body),
      silenced.signal,
    )
    // The turn has been given to another worker, or has ended without this one.
    if (reply.status === STALE) stop.abort()
    return reply
  }
  const line = lineFor(post, job.seq, silenced.signal, bench.report)
  const end = (result: TurnResult): Promise<unknown> =>
    line.tell({ type: 'EndTurn', ...result, snapshot: null })
  // The program's conversation is on another machine, so the server rebuilds it from the record.
  if (job.request.session && job.sessionOn !== name)
    return void (await end({ ending: { type: 'forgot' }, output: '', usage: unknownUsage }))
  const fetch = async (have: readonly string[]): Promise<Uint8Array> =>
    bytesIn(await post('pack', { commit: job.files.snapshot, have }))
  await bench.folders
    .withWorktree(ticket.taskId, job.files, fetch, (site) =>
      run(bench, job, line, site, stop.signal),
    )
    .catch((error: unknown) => {
      // After a recorded call the handoff closes all the same, so the activity tells of the fault too.
      const content = `The worker ${name} could not get or save the files. ${messageOf(error)}`
      line.activity.add({
        ...ticket,
        type: 'error',
        content,
        phaseIndex: null,
        timestamp: new Date().toISOString(),
      })
      return line.activity.flush().then(() => end(stoppedOr(stop.signal, error)))
    })
}
