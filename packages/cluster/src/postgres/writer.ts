// Adds to the log. Positions are given out under one lock that is held until the commit, so they
// become visible in order, and a reader that has seen one has seen all before it.
import { Fact, laneOf, toSummary } from '@baton/shared/internal'
import { bodyOf, fold, requestValue, type Commit, type NewActivity } from '@baton/store/portable'
import * as t from 'io-ts'
import type { Connection, Query } from './connection.js'
import { LOG_LOCK } from './schema.js'

const ROWS_AT_ONCE = 5000

export type Write =
  | { readonly type: 'commit'; readonly commit: Commit }
  | { readonly type: 'activity'; readonly events: readonly NewActivity[] }
  | { readonly type: 'delete'; readonly taskId: string; readonly seq: number }

/** The rows of one transaction. They are sent together, since the lock is held meanwhile. */
interface Draft {
  position: number
  rows: unknown[][]
  readonly seqs: Map<string, number>
  /** The number of each sender's last batch. */
  readonly numbers: Map<string, number>
  readonly board: Map<string, unknown[]>
  readonly marks: Map<string, unknown[]>
}

const columns = (rows: Iterable<unknown[]>): unknown[][] => {
  const all = [...rows]
  return (all[0] ?? []).map((_, at) => all.map((row) => row[at]))
}

const sendRows = async (query: Query, draft: Draft): Promise<void> => {
  const sql = `INSERT INTO baton.log SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[],
    $5::integer[], $6::bigint[], $7::bigint[], $8::text[], $9::text[])`
  for (let at = 0; at < draft.rows.length; at += ROWS_AT_ONCE)
    await query(t.unknown, sql, ...columns(draft.rows.slice(at, at + ROWS_AT_ONCE)))
  draft.rows = []
}

const addActivity = (draft: Draft, events: readonly NewActivity[]): void => {
  for (const it of events)
    draft.rows.push([
      ...[++draft.position, it.taskId, 'activity', it.timestamp, null],
      ...[it.handoffIndex, it.phaseIndex, bodyOf(it)],
      it.raw === undefined ? null : JSON.stringify(it.raw),
    ])
}

const addCommit = async (query: Query, draft: Draft, commit: Commit): Promise<boolean> => {
  const { streamId: taskId, task, entries, request, batch, copyActivity: inherits } = commit
  const summary = task && toSummary(task)
  const run = (sql: string, ...values: readonly unknown[]): Promise<unknown> =>
    query(t.unknown, sql, taskId, ...values)
  if (entries[0] && entries[0].seq !== (draft.seqs.get(taskId) ?? 0) + 1) return false
  if (batch && batch.seq !== draft.seqs.get(taskId)) return false
  if (batch && batch.number <= (draft.numbers.get(batch.sender) ?? 0)) return true
  for (const { seq, at, fact } of entries) {
    draft.rows.push([
      ++draft.position,
      taskId,
      'fact',
      at,
      seq,
      null,
      null,
      JSON.stringify(fact),
      null,
    ])
    draft.seqs.set(taskId, seq)
    if (!task || !Fact.is(fact)) continue
    if (fact.type === 'TaskCreated' || fact.type === 'TaskDescribed')
      await run(
        'INSERT INTO baton.search VALUES ($1, $2) ON CONFLICT (task_id) DO UPDATE SET text = $2',
        fold(fact.description),
      )
    if (fact.type === 'AttachmentRemoved')
      await run('DELETE FROM baton.attachments WHERE task_id = $1 AND filename = $2', fact.filename)
  }
  if (summary && entries.length > 0)
    draft.board.set(taskId, [
      taskId,
      draft.position,
      summary.status.type,
      laneOf(summary.status),
      summary.busy,
      JSON.stringify(summary),
    ])
  for (const [filename, bytes] of commit.attachments ?? [])
    await run('INSERT INTO baton.attachments VALUES ($1, $2, $3)', filename, Buffer.from(bytes))
  if (request)
    await run(
      "INSERT INTO baton.shelf VALUES ('request', $2, $3, $1)",
      request.key,
      requestValue(commit),
    )
  if (batch) {
    draft.numbers.set(batch.sender, batch.number)
    draft.marks.set(batch.sender, [batch.sender, batch.number, taskId])
  }
  if (inherits) {
    const sql = `WITH copied AS (INSERT INTO baton.log
      SELECT $2::bigint + row_number() OVER (ORDER BY position), $1, kind, at, seq, handoff_index, phase_index, body, raw FROM baton.log
      WHERE kind = 'activity' AND task_id = $3 AND at <= $4 AND handoff_index IS DISTINCT FROM $5 RETURNING 1)
      SELECT count(*) FROM copied`
    const [copied] = await query(
      t.type({ count: t.number }),
      sql,
      taskId,
      draft.position,
      inherits.fromTaskId,
      inherits.until,
      inherits.exceptHandoff,
    )
    draft.position += copied?.count ?? 0
  }
  addActivity(draft, commit.activity ?? [])
  return true
}

const erase = async (query: Query, draft: Draft, taskId: string, seq: number): Promise<boolean> => {
  if ((draft.seqs.get(taskId) ?? 0) !== seq) return false
  draft.rows.push([
    ++draft.position,
    taskId,
    'deleted',
    new Date().toISOString(),
    null,
    null,
    null,
    '{}',
    null,
  ])
  await sendRows(query, draft)
  for (const from of [
    "log WHERE kind = 'fact' AND",
    "log WHERE kind = 'activity' AND",
    ...['board', 'search', 'attachments', 'shelf', 'owners'].map((it) => `${it} WHERE`),
  ])
    await query(t.unknown, `DELETE FROM baton.${from} task_id = $1`, taskId)
  for (const map of [draft.seqs, draft.board]) map.delete(taskId)
  return true
}

const Counts = t.record(t.string, t.number)
const Start = t.type({ position: t.number, written: t.number, seqs: Counts, numbers: Counts })

const START = `SELECT (SELECT coalesce(max(position), 0) FROM baton.log) AS position,
  coalesce((SELECT written FROM baton.writers WHERE id = $1), 0) AS written,
  (SELECT coalesce(json_object_agg(id, coalesce((SELECT max(seq) FROM baton.log WHERE kind = 'fact' AND task_id = id), 0)), '{}')
   FROM unnest($2::text[]) AS id) AS seqs,
  (SELECT coalesce(json_object_agg(key, value::bigint), '{}') FROM baton.shelf WHERE kind = 'mark' AND key = ANY ($3)) AS numbers`

const finish = async (
  query: Query,
  draft: Draft,
  writer: string,
  number: number,
): Promise<void> => {
  await sendRows(query, draft)
  if (draft.board.size > 0)
    await query(
      t.unknown,
      `INSERT INTO baton.board SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::boolean[], $6::text[])
      ON CONFLICT (task_id) DO UPDATE SET (position, status, lane, busy, summary) = (excluded.position, excluded.status, excluded.lane, excluded.busy, excluded.summary)`,
      ...columns(draft.board.values()),
    )
  if (draft.marks.size > 0)
    await query(
      t.unknown,
      `INSERT INTO baton.shelf SELECT 'mark', * FROM unnest($1::text[], $2::text[], $3::text[])
      ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value`,
      ...columns(draft.marks.values()),
    )
  await query(
    t.unknown,
    `WITH noted AS (INSERT INTO baton.writers VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET written = $2) SELECT pg_notify('baton', '')`,
    writer,
    number,
  )
}

interface Pending {
  readonly write: Write
  readonly resolve: (done: boolean) => void
  readonly reject: (error: unknown) => void
}

/** Writes that come during a transaction share the next one. A write gives false when another got there first. */
export const logWriter = (
  db: Connection,
  writer: string,
  onCommit: () => void,
): ((write: Write) => Promise<boolean>) => {
  let queue: Pending[] = []
  let [isWriting, written] = [false, 0]

  const commit = async (group: readonly Pending[]): Promise<void> => {
    const number = ++written
    const ids = group.flatMap(({ write }) =>
      write.type === 'commit' ? write.commit.streamId : write.type === 'delete' ? write.taskId : [],
    )
    const senders = group.flatMap(({ write }) =>
      write.type === 'commit' ? (write.commit.batch?.sender ?? []) : [],
    )
    let results: boolean[] = []
    try {
      await db.transaction(async (query) => {
        await query(t.unknown, LOG_LOCK)
        const [start] = await query(Start, START, writer, ids, senders)
        // An earlier try was committed, and only its answer was lost.
        if (!start || start.written === number) return
        const draft: Draft = {
          position: start.position,
          rows: [],
          seqs: new Map(Object.entries(start.seqs)),
          numbers: new Map(Object.entries(start.numbers)),
          board: new Map(),
          marks: new Map(),
        }
        results = []
        for (const { write } of group) {
          if (write.type === 'activity') addActivity(draft, write.events)
          results.push(
            write.type === 'activity' ||
              (await (write.type === 'commit'
                ? addCommit(query, draft, write.commit)
                : erase(query, draft, write.taskId, write.seq))),
          )
        }
        await finish(query, draft, writer, number)
      })
      group.forEach(({ resolve }, at) => resolve(results[at] ?? false))
      onCommit()
    } catch (error) {
      if (group.length === 1) group[0]?.reject(error)
      else for (const one of group) await commit([one])
    }
  }

  const drain = async (): Promise<void> => {
    for (isWriting = true; queue.length > 0;) {
      const group = queue
      queue = []
      await commit(group)
    }
    isWriting = false
  }

  return (write) =>
    new Promise((resolve, reject) => {
      queue.push({ write, resolve, reject })
      if (!isWriting) void drain()
    })
}
