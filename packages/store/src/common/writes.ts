// Adds to the log. Positions are given out while all other writers are locked out, so they become
// visible in order: a reader that has seen one position has seen all before it.
import * as t from 'io-ts'
import type { Commit, NewActivity } from '../api/store.js'
import { lastPosition } from '../log/reads.js'
import { activityRow, factRow } from '../log/rows.js'
import { projections } from '../projections/versions.js'
import type { Dialect } from '../sql/database.js'
import type { Query } from '../sql/query.js'
import { literal, sql } from '../sql/statement.js'
import { putRow, sendRows, startDraft, type Draft } from './draft.js'
import { keyValueTable } from './key-values.js'

export type Write =
  | { readonly type: 'commit'; readonly commit: Commit }
  | { readonly type: 'activity'; readonly events: readonly NewActivity[] }
  | { readonly type: 'delete'; readonly streamId: string; readonly seq: number }

const AttachmentRemoved = t.type({ type: t.literal('AttachmentRemoved'), filename: t.string })

const addActivity = (draft: Draft, events: readonly NewActivity[]): void => {
  for (const event of events)
    draft.logRows.push(activityRow(draft.dialect, ++draft.position, event))
}

const addFacts = (draft: Draft, { streamId, entries, task }: Commit): void => {
  for (const entry of entries) {
    draft.logRows.push(factRow(++draft.position, streamId, entry))
    draft.seqs.set(streamId, entry.seq)
  }
  if (!task) return
  for (const projection of projections)
    if (entries.some(({ fact }) => projection.changedBy?.includes(fact.type) ?? true))
      putRow(draft, projection, streamId, projection.toRow(task, draft.position))
}

function* writeAttachments({ streamId, entries, attachments }: Commit): Query<void> {
  for (const { fact } of entries)
    if (AttachmentRemoved.is(fact))
      yield sql`DELETE FROM baton.attachments
        WHERE task_id = ${streamId} AND filename = ${fact.filename}`
  for (const [filename, bytes] of attachments ?? [])
    yield sql`INSERT INTO baton.attachments VALUES (${streamId}, ${filename}, ${bytes})`
}

function* addCommit(draft: Draft, commit: Commit): Query<boolean> {
  const { streamId, entries, request, batch, copyActivity: copy } = commit
  const lastSeq = draft.seqs.get(streamId) ?? 0
  if (entries[0] && entries[0].seq !== lastSeq + 1) return false
  if (batch) {
    const { sender, number, seq } = batch
    if (seq !== lastSeq) return false
    if (number <= (draft.batchNumbers.get(sender) ?? 0)) return true
    draft.batchNumbers.set(sender, number)
    putRow(draft, keyValueTable, sender, ['mark', sender, String(number), streamId])
  }
  addFacts(draft, commit)
  yield* writeAttachments(commit)
  if (request) {
    // A key that is taken fails the commit, so a request never takes effect twice.
    const value = JSON.stringify({ fingerprint: request.fingerprint, taskId: streamId })
    yield sql`INSERT INTO baton.shelf VALUES ('request', ${request.key}, ${value}, ${streamId})`
  }
  if (copy) {
    yield* sendRows(draft)
    yield sql`INSERT INTO baton.log
      SELECT ${draft.position} + row_number() OVER (ORDER BY position), ${streamId},
        kind, at, seq, handoff_index, phase_index, body, raw
      FROM baton.log WHERE kind = 'activity' AND task_id = ${copy.fromTaskId}
        AND at <= ${copy.until} AND handoff_index IS DISTINCT FROM ${copy.exceptHandoff}`
    draft.position = yield* lastPosition()
  }
  addActivity(draft, commit.activity ?? [])
  return true
}

/** Replaces a stream's rows with one that tells the log's followers that it is gone. */
function* deleteStream(draft: Draft, streamId: string, seq: number): Query<boolean> {
  if ((draft.seqs.get(streamId) ?? 0) !== seq) return false
  yield* sendRows(draft)
  yield sql`INSERT INTO baton.log (position, task_id, kind, at, body)
    VALUES (${++draft.position}, ${streamId}, 'deleted', ${new Date().toISOString()}, '{}')`
  yield sql`DELETE FROM baton.log WHERE kind = 'fact' AND task_id = ${streamId}`
  yield sql`DELETE FROM baton.log WHERE kind = 'activity' AND task_id = ${streamId}`
  for (const table of [...draft.dialect.streamTables, ...projections.map(({ name }) => name)])
    yield sql`DELETE FROM baton.${literal(table)} WHERE task_id = ${streamId}`
  draft.seqs.delete(streamId)
  return true
}

function* addWrite(draft: Draft, write: Write): Query<boolean> {
  switch (write.type) {
    case 'commit':
      return yield* addCommit(draft, write.commit)
    case 'delete':
      return yield* deleteStream(draft, write.streamId, write.seq)
    case 'activity':
      addActivity(draft, write.events)
      return true
  }
}

/** The body of one transaction. Gives false for each write that conflicts with an earlier one. */
export function* applyWrites(
  dialect: Dialect,
  writes: readonly Write[],
): Query<readonly boolean[]> {
  const commits = writes.flatMap((write) => (write.type === 'commit' ? write.commit : []))
  const deletions = writes.filter((write) => write.type === 'delete')
  const streamIds = [...commits, ...deletions].map(({ streamId }) => streamId)
  const senders = commits.flatMap(({ batch }) => batch?.sender ?? [])
  const draft = yield* startDraft(dialect, streamIds, senders)
  const results: boolean[] = []
  for (const write of writes) results.push(yield* addWrite(draft, write))
  yield* sendRows(draft)
  return results
}
