// The table `projections` holds each projection's version. While one is being rebuilt, in the order
// of the streams' ids, `rebuilt_up_to` is the last id that is done. Afterwards it is null.
import { setTimeout as sleep } from 'node:timers/promises'
import { nullable } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { tasksAmong } from '../log/reads.js'
import { exists, literal, select, selectValues, sql } from '../sql/query.js'
import type { Database, Dialect, Query, Sql } from '../sql/query.js'
import { board } from './board.js'
import { viewFromLog, type Projection } from './projection.js'
import { search } from './search.js'
import { spending } from './spending.js'

export const projections: readonly Projection[] = [board, search, spending]

const BATCH_STREAMS = 50
/** A batch takes no further task after this long, and is followed by a pause of the same length. */
const BATCH_MS = 10

const Stored = t.type({ name: t.string, version: t.number, rebuilt_up_to: nullable(t.string) })

type Progress = { readonly projection: Projection; readonly upTo: string | null }

function* readProgress(): Query<readonly Progress[]> {
  const rows = yield* select(Stored, sql`SELECT * FROM baton.projections ORDER BY rebuilt_up_to`)
  // A row of another version is left to the server that has that version.
  return rows.flatMap(({ name, version, rebuilt_up_to: upTo }) => {
    const projection = projections.find((it) => it.name === name && it.version === version)
    return projection ? { projection, upTo } : []
  })
}

/** The projections that are being rebuilt, the one that is furthest behind first. */
function* unfinishedProjections(): Query<readonly Progress[]> {
  return (yield* readProgress()).filter(({ upTo }) => upTo !== null)
}

/** The projections whose rebuild has to start: their stored version differs, or they were emptied. */
export function* outdatedProjections(): Query<readonly Projection[]> {
  const upToDate: Projection[] = []
  for (const { projection, upTo } of yield* readProgress()) {
    const emptied = sql`SELECT 1 FROM baton.log
      WHERE NOT EXISTS (SELECT 1 FROM baton.${literal(projection.name)}) LIMIT 1`
    if (upTo === '' || !(yield* exists(emptied))) upToDate.push(projection)
  }
  return projections.filter((it) => !upToDate.includes(it))
}

/** Makes the outdated projections' tables fit for new rows, and notes that they are to be rebuilt. */
export function* prepareProjections(dialect: Dialect): Query<void> {
  for (const { name, version, columns } of yield* outdatedProjections()) {
    yield literal(`CREATE TABLE IF NOT EXISTS baton.${name} (task_id text PRIMARY KEY)`)
    const present = yield* selectValues(t.string, dialect.columnNames(name))
    for (const [column, type] of Object.entries(columns))
      if (!present.includes(column))
        yield literal(`ALTER TABLE baton.${name} ADD COLUMN ${column} ${dialect.typeName(type)}`)
    yield sql`INSERT INTO baton.projections VALUES (${name}, ${version}, '')
      ON CONFLICT (name) DO UPDATE SET version = excluded.version, rebuilt_up_to = ''`
  }
}

interface Batch {
  /** The id of the last stream that was looked at, or null if none was left. */
  readonly upTo: string | null
  /** A sentence for each task that was skipped. */
  readonly damaged: readonly string[]
}

/** Writes the rows of the first few tasks that meet the condition. */
function* projectTasks(dialect: Dialect, targets: readonly Projection[], where: Sql): Query<Batch> {
  const statement = sql`SELECT task_id FROM baton.log WHERE kind = 'fact' AND seq = 1 AND ${where}
    ORDER BY task_id LIMIT ${BATCH_STREAMS}`
  const ids = yield* selectValues(t.string, statement)
  const tasks = yield* tasksAmong(dialect, ids)
  const deadline = performance.now() + BATCH_MS
  const damaged: string[] = []
  let upTo: string | null = null
  for (upTo of ids) {
    if (!tasks.has(upTo)) continue
    const inserts = yield* viewFromLog(upTo, (task, position) =>
      targets.map((target) => dialect.insert(target, [target.toRow(task, position)])),
    )
    if (E.isLeft(inserts)) damaged.push(`The task ${upTo} was not rebuilt. ${inserts.left.message}`)
    else for (const insert of inserts.right ?? []) yield* insert
    if (performance.now() > deadline) break
  }
  return { upTo, damaged }
}

/**
 * A batch reads the facts, writes the rows and saves its progress in one transaction, with all other
 * writers locked out. So it cannot overwrite a newer row or revive a deleted task, a crash loses
 * only that batch, and two servers share the work.
 */
function* rebuildBatch(dialect: Dialect): Query<Batch> {
  const unfinished = yield* unfinishedProjections()
  if (!unfinished[0]) return { upTo: null, damaged: [] }
  const targets = unfinished.map((it) => it.projection)
  const batch = yield* projectTasks(dialect, targets, sql`task_id > ${unfinished[0].upTo}`)
  for (const { name } of targets)
    yield sql`UPDATE baton.projections SET rebuilt_up_to = ${batch.upTo} WHERE name = ${name}`
  return batch
}

/** See `Store.rebuildProjections`. */
export const rebuildProjections = async (db: Database, closing: AbortSignal): Promise<void> => {
  const damaged: string[] = []
  try {
    let isDone = (await db.run(unfinishedProjections())).length === 0
    while (!isDone) {
      await sleep(BATCH_MS, null, { signal: closing })
      const batch = await db.transaction(() => rebuildBatch(db.dialect))
      damaged.push(...batch.damaged)
      isDone = batch.upTo === null
    }
  } catch (error) {
    if (!closing.aborted) throw error
  }
  if (damaged.length > 0) throw new Error(damaged.join('\n'))
}

/** Gives each task a row on the board ahead of the rebuild, so that recovery misses no busy task. */
export const addMissingTasks = async (db: Database): Promise<void> => {
  if (!(await db.run(unfinishedProjections())).some((it) => it.projection === board)) return
  for (let after: string | null = ''; after !== null; await sleep(0)) {
    const isMissing: Sql = sql`task_id > ${after}
      AND NOT EXISTS (SELECT 1 FROM baton.board WHERE board.task_id = log.task_id)`
    after = (await db.transaction(() => projectTasks(db.dialect, [board], isMissing))).upTo
  }
}
