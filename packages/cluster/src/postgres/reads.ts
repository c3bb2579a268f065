import { TaskSummary } from '@baton/shared'
import { Bytes, limits, nullable } from '@baton/shared/internal'
import {
  COLUMNS,
  fold,
  PAGE_CHARS,
  Row,
  storedJson,
  toEntry,
  toEvent,
  toLogRow,
  type Store,
} from '@baton/store/portable'
import * as t from 'io-ts'
import type { Connection } from './connection.js'

const Counted = t.intersection([Row, t.type({ found: t.number })])
const Card = t.type({ position: t.number, summary: t.string })

type Reads = Pick<
  Store,
  | 'readFacts'
  | 'readActivity'
  | 'countActivity'
  | 'readLog'
  | 'lastPosition'
  | 'readSummary'
  | 'listTasks'
  | 'busyTasks'
  | 'readAttachment'
>

export const readsOn = ({ query }: Connection): Reads => {
  /** Up to `limit` rows, and fewer once they are large. */
  const page = async (
    raw: boolean,
    where: string,
    order: 'ASC' | 'DESC',
    limit: number,
    values: readonly unknown[],
  ): Promise<{ rows: readonly Row[]; more: boolean }> => {
    const size = 'octet_length(body) + coalesce(octet_length(raw), 0)'
    const sql = `SELECT * FROM (SELECT *, count(*) OVER () AS found, sum(${size}) OVER (ORDER BY position ${order}) - (${size}) AS before
      FROM (SELECT ${COLUMNS}, ${raw ? '' : 'NULL::text AS'} raw FROM baton.log WHERE ${where} ORDER BY position ${order} LIMIT ${limit + 1}) AS first) AS sized
      WHERE before <= ${PAGE_CHARS} ORDER BY position ${order} LIMIT ${limit}`
    const rows = await query(Counted, sql, ...values)
    return {
      rows: rows.map((row) => ({ ...row, raw: row.raw && storedJson(t.string, row.raw) })),
      more: (rows[0]?.found ?? 0) > rows.length,
    }
  }

  const lastPosition = async (): Promise<number> =>
    (
      await query(
        t.type({ last: nullable(t.number) }),
        'SELECT max(position) AS last FROM baton.log',
      )
    )[0]?.last ?? 0

  return {
    lastPosition,
    readFacts: async (codec, taskId, after = 0, limit) =>
      (
        await query(
          Row,
          `SELECT ${COLUMNS} FROM baton.log WHERE kind = 'fact' AND task_id = $1 AND seq > $2::bigint ORDER BY seq LIMIT $3`,
          taskId,
          after,
          limit,
        )
      ).map((row) => toEntry(codec, row)),
    readActivity: async (
      taskId,
      { order, cursor, handoffIndex, phaseIndex, ownOnly, raw = false, limit },
    ) => {
      const newest = order === 'newest'
      const where = `kind = 'activity' AND task_id = $1 AND position ${newest ? '<' : '>'} $2
        AND ($3::bigint IS NULL OR handoff_index = $3) AND ($4::bigint IS NULL OR phase_index = $4) ${ownOnly ? 'AND handoff_index IS NULL' : ''}`
      const from = cursor ?? (newest ? Number.MAX_SAFE_INTEGER : 0)
      const { rows, more } = await page(raw, where, newest ? 'DESC' : 'ASC', limit, [
        taskId,
        from,
        handoffIndex,
        phaseIndex,
      ])
      return { items: rows.map(toEvent), next: more ? String(rows.at(-1)?.position) : null }
    },
    countActivity: async (taskId, phaseIndex) => {
      const sql =
        'SELECT count(*), coalesce(max(position), 0) AS "lastId" FROM baton.log WHERE task_id = $1 AND phase_index = $2'
      return (
        (
          await query(t.type({ count: t.number, lastId: t.number }), sql, taskId, phaseIndex)
        )[0] ?? { count: 0, lastId: 0 }
      )
    },
    readLog: async ({ after, taskId, focus }) => {
      const last = await lastPosition()
      if (last <= after) return { rows: [], reached: after }
      const where = `position > $1 AND position <= $2 AND ($3::text IS NULL OR task_id = $3) AND ($4::text IS NULL OR task_id = $4 OR kind != 'activity')`
      const { rows, more } = await page(false, where, 'ASC', limits.pageItems, [
        after,
        last,
        taskId,
        focus,
      ])
      return { rows: rows.map(toLogRow), reached: more ? (rows.at(-1)?.position ?? after) : last }
    },
    readSummary: async (taskId) => {
      const [card] = await query(
        Card,
        'SELECT position, summary FROM baton.board WHERE task_id = $1',
        taskId,
      )
      return card ? storedJson(TaskSummary, card.summary) : null
    },
    listTasks: async ({ cursor, lane, statuses, idPrefix, words, limit }) => {
      const sql = `SELECT position, summary FROM baton.board WHERE position < $1
        AND ($2::text IS NULL OR lane = $2) AND ($3::text[] IS NULL OR status = ANY ($3)) AND ($4::text IS NULL OR starts_with(task_id, $4))
        AND ($5::text[] IS NULL OR NOT EXISTS (SELECT FROM baton.search, unnest($5) AS word
          WHERE search.task_id = board.task_id AND strpos(search.text, word) = 0 AND board.task_id != word))
        ORDER BY position DESC LIMIT $6`
      const rows = await query(
        Card,
        sql,
        cursor ?? Number.MAX_SAFE_INTEGER,
        lane,
        statuses,
        idPrefix,
        words?.length ? words.map(fold) : null,
        limit + 1,
      )
      const shown = rows.slice(0, limit)
      return {
        items: shown.map(({ summary }) => storedJson(TaskSummary, summary)),
        next: rows.length > limit ? String(shown.at(-1)?.position) : null,
      }
    },
    busyTasks: async () =>
      (
        await query(
          t.type({ id: t.string }),
          'SELECT task_id AS id FROM baton.board WHERE busy ORDER BY position',
        )
      ).map(({ id }) => id),
    readAttachment: async (taskId, filename) =>
      (
        await query(
          t.type({ bytes: Bytes }),
          'SELECT bytes FROM baton.attachments WHERE task_id = $1 AND filename = $2',
          taskId,
          filename,
        )
      )[0]?.bytes ?? null,
  }
}
