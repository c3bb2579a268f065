import { EventEmitter } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { Settings } from '@baton/shared'
import { Bytes, decodeJson, defaultSettings, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Store } from '../api/store.js'
import * as log from '../log/reads.js'
import { toEntry } from '../log/rows.js'
import { busyTasks, listTasks, readSummary } from '../projections/board.js'
import { addMissingTasks, rebuildProjections } from '../projections/rebuild.js'
import { orDamaged, selectValue, sql, type Database } from '../sql/query.js'
import { groupCommits } from './group-commit.js'
import { createKeyValues } from './key-values.js'
import { addCommit, deleteStream } from './writes.js'
import { readSpending } from '../projections/spending.js'
import { searchIndexer } from '../search/indexing.js'
import { agentsOfTask, findPassages } from '../search/lookup.js'
import { TaskSpending } from '@baton/domain'

const Request = struct({ fingerprint: t.string, taskId: t.string })

/** Activity alone is committed to no stream, since its events may belong to many tasks. */
const NO_FACTS = { streamId: '', entries: [] }

const decodeValue = <A>(codec: t.Decoder<unknown, A>, value: string | null): A | null =>
  value === null ? null : orDamaged(decodeJson(codec, value))

/** A store on a database whose format is up to date and whose projections are prepared. */
export const createStore = (db: Database): Store => {
  const { run, dialect } = db
  const closing = new AbortController()
  const events = new EventEmitter().setMaxListeners(Infinity)
  const notify = (): void => void events.emit('grown')
  const { write, idle } = groupCommits(db, notify)
  const keyValues = createKeyValues(db)
  const { get, put, remove } = keyValues
  db.watchOtherWriters?.(notify)

  const readLog: Store['readLog'] = async (query) => {
    const { rows, reached, hasMore } = await run(log.readLogPage(dialect, query))
    if (rows.length > 0 || !hasMore) return { rows, reached }
    await setImmediate()
    return readLog({ ...query, after: reached })
  }

  const append: Store['append'] = async (commit) =>
    (await write(commit, (draft) => addCommit(draft, commit))) ? 'appended' : 'conflict'

  return {
    append,
    readFacts: async (codec, streamId, after, limit) =>
      (await run(log.readFactRows(streamId, after, limit))).map((row) => toEntry(codec, row)),
    deleteStream: (streamId, seq) =>
      write({ streamId }, (draft) => deleteStream(draft, streamId, seq)),
    appendActivity: async (activity) => void (await append({ ...NO_FACTS, activity })),
    readActivity: (taskId, query) => run(log.readActivity(dialect, taskId, query)),
    countActivity: (taskId, phaseIndex) => run(log.countActivity(taskId, phaseIndex)),
    readLog,
    lastPosition: () => run(log.lastPosition()),
    watch: (listener) => {
      events.on('grown', listener)
      return () => void events.off('grown', listener)
    },
    readSummary: (taskId) => run(readSummary(dialect, taskId)),
    listTasks: (query) => run(listTasks(dialect, query)),
    busyTasks: () => addMissingTasks(db).then(() => run(busyTasks())),
    rebuildProjections: () => rebuildProjections(db, closing.signal),
    updateSearchIndex: searchIndexer(db, closing.signal),
    findPassages: (query) => run(findPassages(dialect, query)),
    agentsOfTask: (taskId) => run(agentsOfTask(taskId)),
    readSpending: async () => {
      // Whoever began the rebuild is told of a damaged task.
      await rebuildProjections(db, closing.signal).catch(() => undefined)
      const all: (TaskSpending & { id: string })[] = []
      for (; ; await setImmediate()) {
        const page = await run(readSpending(all.at(-1)?.id ?? ''))
        if (page.length === 0) break
        all.push(...page)
      }
      const deleted = await keyValues.list('spent')
      return [...all, ...deleted.map(({ value }) => orDamaged(decodeJson(TaskSpending, value)))]
    },
    readAttachment: (taskId, filename) => {
      const statement = sql`SELECT bytes FROM baton.attachments
        WHERE task_id = ${taskId} AND filename = ${filename}`
      return run(selectValue(Bytes, statement))
    },
    findRequest: async (key) => decodeValue(Request, await get('request', key)),
    writeBundle: (hash, code) => put('bundle', hash, JSON.stringify(code)),
    readBundle: async (hash) => decodeValue(t.string, await get('bundle', hash)),
    readSettings: async () =>
      decodeValue(Settings, await get('settings', 'user')) ?? defaultSettings,
    writeSettings: (settings) => put('settings', 'user', JSON.stringify(settings)),
    replaceSettings: async (settings, mayReplace) => {
      const stored = await get('settings', 'user')
      if (!mayReplace(decodeValue(Settings, stored) ?? defaultSettings)) return false
      return keyValues.replace('settings', 'user', stored, JSON.stringify(settings))
    },
    isTrusted: async (repo) => (await get('trust', repo)) !== null,
    setTrusted: (repo, trusted) => (trusted ? put('trust', repo, 'true') : remove('trust', repo)),
    keyValues,
    cluster: null,
    close: () => {
      closing.abort()
      return db.close(idle())
    },
  }
}
