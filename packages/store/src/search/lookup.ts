// Finds the passages that may have a query's words. The caller looks whether they do.
import { gramsToLookUp } from '@baton/domain'
import { HitKind, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { FoundPassage, PassageQuery } from '../api/store.js'
import { select, sql, type Dialect, type Query } from '../sql/query.js'
import { PASSAGES_PER_ROW } from './indexing.js'

const Row = t.type({
  id: t.number,
  task_id: t.string,
  kind: HitKind,
  handoff_index: nullable(t.number),
  at: t.string,
  text: t.string,
  agent_name: nullable(t.string),
})

export function* findPassages(
  dialect: Dialect,
  { words, before = Number.MAX_SAFE_INTEGER, limit }: PassageQuery,
): Query<readonly FoundPassage[]> {
  const grams = gramsToLookUp(words)
  const ids =
    grams.length > 0
      ? dialect.withGrams(grams, before, limit)
      : sql`SELECT id FROM baton.passages WHERE id < ${before} ORDER BY id DESC LIMIT ${limit}`
  const agent = sql`SELECT agent FROM baton.passages AS opening WHERE agent IS NOT NULL
    AND opening.task_id = found.task_id AND opening.handoff_index = found.handoff_index LIMIT 1`
  const rows = yield* select(
    Row,
    sql`SELECT id, task_id, kind, handoff_index, at, text, (${agent}) AS agent_name
      FROM baton.passages AS found WHERE id IN (${ids}) ORDER BY id DESC`,
  )
  return rows.map(
    ({ task_id: taskId, handoff_index: handoffIndex, agent_name: agentName, ...row }) => ({
      ...row,
      taskId,
      handoffIndex,
      agentName,
      position: Math.floor(row.id / PASSAGES_PER_ROW),
    }),
  )
}

export function* agentsOfTask(taskId: string): Query<readonly string[]> {
  const Agent = t.type({ agent: t.string })
  const statement = sql`SELECT DISTINCT agent FROM baton.passages WHERE agent IS NOT NULL AND task_id = ${taskId}`
  return (yield* select(Agent, statement)).map(({ agent }) => agent)
}
