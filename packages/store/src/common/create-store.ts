import { EventEmitter } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { Bytes } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Store } from '../api/store.js'
import {
  countActivity,
  lastPosition,
  readActivity,
  readFactRows,
  readLogPage,
} from '../log/reads.js'
import { toEntry } from '../log/rows.js'
import { busyTasks, listTasks, readSummary } from '../projections/board.js'
import { addMissingTasks, rebuildProjections } from '../projections/rebuild.js'
import type { Database } from '../sql/database.js'
import { selectOne } from '../sql/query.js'
import { sql } from '../sql/statement.js'
import { groupCommits } from './group-commit.js'
import { createKeyValues, typedValues } from './key-values.js'

const Attachment = t.type({ bytes: Bytes })

/** A store on a database whose format is up to date and whose projections are prepared. */
export const createStore = (db: Database): Store => {
  const { run, dialect } = db
  const closing = new AbortController()
  const events = new EventEmitter().setMaxListeners(Infinity)
  const notify = (): void => void events.emit('grown')
  const { write, idle } = groupCommits(db, notify)
  const keyValues = createKeyValues(db)
  db.watchOtherWriters?.(notify)

  const readLog: Store['readLog'] = async (query) => {
    const { rows, reached, hasMore } = await run(readLogPage(dialect, query))
    if (rows.length > 0 || !hasMore) return { rows, reached }
    await setImmediate()
    return readLog({ ...query, after: reached })
  }

  return {
    append: async (commit) => ((await write({ type: 'commit', commit })) ? 'appended' : 'conflict'),
    readFacts: async (codec, streamId, after, limit) =>
      (await run(readFactRows(streamId, after, limit))).map((row) => toEntry(codec, row)),
    deleteStream: (streamId, seq) => write({ type: 'delete', streamId, seq }),
    appendActivity: async (events) => void (await write({ type: 'activity', events })),
    readActivity: (taskId, query) => run(readActivity(dialect, taskId, query)),
    countActivity: (taskId, phaseIndex) => run(countActivity(taskId, phaseIndex)),
    readLog,
    lastPosition: () => run(lastPosition()),
    watch: (listener) => {
      events.on('grown', listener)
      return () => void events.off('grown', listener)
    },
    readSummary: (taskId) => run(readSummary(dialect, taskId)),
    listTasks: (query) => run(listTasks(dialect, query)),
    busyTasks: () => addMissingTasks(db).then(() => run(busyTasks())),
    rebuildProjections: () => rebuildProjections(db, closing.signal),
    readAttachment: async (taskId, filename) => {
      const statement = sql`SELECT bytes FROM baton.attachments
        WHERE task_id = ${taskId} AND filename = ${filename}`
      return (await run(selectOne(Attachment, statement)))?.bytes ?? null
    },
    ...typedValues(keyValues),
    keyValues,
    cluster: null,
    close: () => {
      closing.abort()
      return db.close(idle())
    },
  }
}
