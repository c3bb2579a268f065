// A batch reads the facts, writes the rows and saves its progress in one transaction, with all other
// writers locked out. So it cannot overwrite a newer row or revive a deleted task, a crash loses
// only that batch, and two servers share the work.
import { setTimeout as sleep } from 'node:timers/promises'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { tasksAmong } from '../log/reads.js'
import type { Database, Dialect } from '../sql/database.js'
import { select, sql, type Query, type Sql } from '../sql/query.js'
import { board } from './board.js'
import { viewFromLog, type Projection } from './projection.js'
import { saveProgress, unfinishedProjections } from './versions.js'

const BATCH_STREAMS = 50
/** A batch takes no further task after this long, and is followed by a pause of the same length. */
const BATCH_MS = 10

const Stream = t.type({ task_id: t.string })

interface Batch {
  /** The id of the last stream that was looked at, or null if none was left. */
  readonly upTo: string | null
  /** A sentence for each task that was skipped. */
  readonly damaged: readonly string[]
}

/** Writes the rows of the first few tasks that meet the condition. */
function* projectTasks(dialect: Dialect, targets: readonly Projection[], where: Sql): Query<Batch> {
  const streams = yield* select(
    Stream,
    sql`SELECT task_id FROM baton.log WHERE kind = 'fact' AND seq = 1 AND ${where}
      ORDER BY task_id LIMIT ${BATCH_STREAMS}`,
  )
  const ids = streams.map((row) => row.task_id)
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

function* rebuildBatch(dialect: Dialect): Query<Batch> {
  const { unfinished, upTo } = yield* unfinishedProjections()
  if (unfinished.length === 0) return { upTo: null, damaged: [] }
  const batch = yield* projectTasks(dialect, unfinished, sql`task_id > ${upTo}`)
  for (const projection of unfinished) yield* saveProgress(projection, batch.upTo)
  return batch
}

/** See `Store.rebuildProjections`. */
export const rebuildProjections = async (db: Database, closing: AbortSignal): Promise<void> => {
  const damaged: string[] = []
  try {
    let isDone = (await db.run(unfinishedProjections())).unfinished.length === 0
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
  if (!(await db.run(unfinishedProjections())).unfinished.includes(board)) return
  for (let after: string | null = ''; after !== null; await sleep(0)) {
    const isMissing: Sql = sql`task_id > ${after}
      AND NOT EXISTS (SELECT 1 FROM baton.board WHERE board.task_id = log.task_id)`
    after = (await db.transaction(() => projectTasks(db.dialect, [board], isMissing))).upTo
  }
}
