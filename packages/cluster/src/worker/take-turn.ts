// One turn on a worker, from its claim to the report of its end.
import { randomUUID } from 'node:crypto'
import { runTurn, type Machine, type TurnResult } from '@baton/agents'
import {
  activityWriter,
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
import { bytesIn, valueIn, type Reply, type Servers } from './servers.js'

const DECISION_POLL_MS = 500
/** How long a turn that was told to stop goes on trying to report that. */
const LAST_WORDS_MS = 30_000
const STALE = 409

export interface Bench {
  readonly name: string
  readonly token: string
  readonly servers: Servers
  readonly folders: Folders
  readonly machine: Machine
  readonly mcpUrl: string
  readonly snapshotMs: number
  readonly report: (error: unknown) => void
}

type Post = (path: string, body: unknown) => Promise<Reply>

interface Line extends TurnLink {
  readonly post: Post
  /** With a pack, for a report that names a snapshot. */
  readonly tell: (report: object, pack?: Buffer | null) => ReturnType<TurnLink['send']>
}

/** Reports go one at a time, in order, each under a key that makes it safe to send again. */
const lineFor = (
  post: Post,
  after: number,
  silenced: AbortSignal,
  report: Bench['report'],
): Line => {
  const inOrder = keyedQueue()
  let batches = 0
  const tell: Line['tell'] = (said, pack) =>
    inOrder('reports', async () => {
      const reply = await post('report', {
        report: said,
        key: randomUUID(),
        pack: pack?.toString('base64'),
      })
      return reply.status === STALE ? null : valueIn(protocol.Receipt, reply)
    })
  const appendActivity = async (events: readonly object[]): Promise<void> => {
    const reply = await post('activity', { number: ++batches, events })
    if (reply.status !== 200 && reply.status !== STALE)
      report(`The server took no activity: ${reply.bytes}`)
  }
  return {
    ...{
      post,
      tell,
      report,
      send: tell,
      activity: activityWriter({ appendActivity }, report, silenced),
    },
    decision: async (permissionId, signal) => {
      for (await pause(50, signal); !signal.aborted; await pause(DECISION_POLL_MS, signal)) {
        const ruling = await post('decision', { permissionId, after })
          .then((reply) => valueIn(protocol.Ruling, reply))
          .catch(() => null)
        if (ruling) return ruling
      }
      return null
    },
  }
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
  const host = openTurnHost(line, {
    caller,
    signal,
    silenceSeconds,
    slot: { take: async () => true, free: () => undefined },
  })
  let sent = job.files.snapshot
  /** Sends the files with a report, as what they add to the last ones sent. */
  const withFiles = async (say: (snapshot: string) => object | null): Promise<void> => {
    const snapshot = await takeSnapshot(site.path, `${site.taskId}/made`, undefined, sent)
    const said = say(snapshot)
    if (
      said &&
      (await line.tell(
        said,
        snapshot === sent ? null : await packOf(site.repo, [snapshot], [sent]),
      ))
    )
      sent = snapshot
  }
  const over = new AbortController()
  const keepSending = async (): Promise<void> => {
    for (
      await pause(bench.snapshotMs, over.signal);
      !over.signal.aborted;
      await pause(bench.snapshotMs, over.signal)
    )
      await withFiles((snapshot) =>
        snapshot === sent ? null : { type: 'NoteSnapshot', snapshot },
      ).catch(report)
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
    return runTurn(
      machine,
      { ...request, cwd: site.path, mcp: { url: bench.mcpUrl, token } },
      host,
    ).finally(() => (over.abort(), sending))
  }
  const result = await work()
    .catch((error: unknown) => stoppedOr(signal, error))
    .finally(host.close)
  await line.activity.flush()
  await linkWorktree(site)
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
  const claimed = await servers.send(
    '/worker/claim',
    bench.token,
    JSON.stringify({ ticket, worker: name, claim: randomUUID() }),
    cancelled,
  )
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
    .catch((error: unknown) => end(stoppedOr(stop.signal, error)))
}
