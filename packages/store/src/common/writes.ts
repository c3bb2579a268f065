// Adds to the log. Positions are given out while all other writers are locked out, so they become
// visible in order: a reader that has seen one position has seen all before it.
import { spendingOf, type TaskState } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Commit } from '../api/store.js'
import { lastPosition } from '../log/reads.js'
import { activityRow, factRow } from '../log/rows.js'
import { projections } from '../projections/rebuild.js'
import { literal, sql, type Dialect, type Query } from '../sql/query.js'
import { putRow, sendRows, type Draft } from './group-commit.js'
import { keyValueTable } from './key-values.js'
import { viewFromLog } from '../projections/projection.js'

const AttachmentRemoved = t.type({ type: t.literal('AttachmentRemoved'), filename: t.string })

const updateProjections = (draft: Draft, task: TaskState, { streamId, entries }: Commit): void => {
  for (const projection of projections)
    if (entries.some(({ fact }) => projection.changedBy?.includes(fact.type) ?? true))
      putRow(draft, projection, streamId, projection.toRow(task, draft.position))
}

export function* addCommit(draft: Draft, commit: Commit): Query<boolean> {
  const { streamId, entries, task, request, batch, copyActivity: copy } = commit
  const lastSeq = draft.seqs.get(streamId) ?? 0
  if (entries[0] && entries[0].seq !== lastSeq + 1) return false
  if (batch) {
    const { sender, number, seq } = batch
    if (seq !== lastSeq) return false
    if (number <= (draft.batchNumbers.get(sender) ?? 0)) return true
    draft.batchNumbers.set(sender, number)
    putRow(draft, keyValueTable, sender, ['mark', sender, String(number), streamId])
  }
  for (const entry of entries) {
    draft.logRows.push(factRow(++draft.position, streamId, entry))
    draft.seqs.set(streamId, entry.seq)
    if (AttachmentRemoved.is(entry.fact))
      yield sql`DELETE FROM baton.attachments
        WHERE task_id = ${streamId} AND filename = ${entry.fact.filename}`
  }
  if (task) updateProjections(draft, task, commit)
  if (commit.isBusy !== undefined)
    putRow(draft, keyValueTable, streamId, ['stream', streamId, String(commit.isBusy), streamId])
  for (const [filename, bytes] of commit.attachments ?? [])
    yield sql`INSERT INTO baton.attachments VALUES (${streamId}, ${filename}, ${bytes})`
  if (request) {
    // A key that is taken fails the commit, so a request never takes effect twice.
    const value = JSON.stringify({
      fingerprint: request.fingerprint,
      taskId: request.answerId ?? streamId,
    })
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
  for (const event of commit.activity ?? [])
    draft.logRows.push(activityRow(draft.dialect, ++draft.position, event))
  return true
}

/** A deleted task's spending still counts. It does nothing for a stream that is no task, or is damaged. */
function* keepSpending(dialect: Dialect, taskId: string): Query<void> {
  const spent = yield* viewFromLog(taskId, (task) => spendingOf(task, true))
  if (E.isRight(spent) && spent.right?.turns.length)
    yield* dialect.insert(keyValueTable, [['spent', taskId, JSON.stringify(spent.right), null]])
}

/** Replaces a stream's rows with one that tells the log's followers that it is gone. */
export function* deleteStream(draft: Draft, streamId: string, seq: number): Query<boolean> {
  if ((draft.seqs.get(streamId) ?? 0) !== seq) return false
  yield* sendRows(draft)
  yield* keepSpending(draft.dialect, streamId)
  yield sql`INSERT INTO baton.log (position, task_id, kind, at, body)
    VALUES (${++draft.position}, ${streamId}, 'deleted', ${new Date().toISOString()}, '{}')`
  yield sql`DELETE FROM baton.log WHERE kind = 'fact' AND task_id = ${streamId}`
  yield sql`DELETE FROM baton.log WHERE kind = 'activity' AND task_id = ${streamId}`
  for (const table of [...draft.dialect.streamTables, ...projections.map(({ name }) => name)])
    yield sql`DELETE FROM baton.${literal(table)} WHERE task_id = ${streamId}`
  draft.seqs.delete(streamId)
  return true
}
