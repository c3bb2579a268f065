import { Bytes, messageOf, nullable, Fact, toSummary } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Commit, KeyValueStore, ValueKind, Store } from '../store.js'
import * as board from './board.js'
import { openDatabase, type Database, type Synchronous } from './database.js'
import * as log from './log.js'
import { groupCommits } from './group-commit.js'
import { requestValue, shelved } from '../shelved.js'

const Blob = t.type({ bytes: Bytes })
const Value = t.type({ value: t.string })
const Item = t.type({ key: t.string, value: t.string, streamId: nullable(t.string) })

const PUT = 'REPLACE INTO shelf VALUES (?, ?, ?, ?)'

const valueOf = (db: Database, kind: ValueKind | 'mark', key: string): string | null =>
  db.first(Value, 'SELECT value FROM shelf WHERE kind = ? AND key = ?', kind, key)?.value ?? null

const shelfIn = (db: Database): KeyValueStore => ({
  get: async (kind, key) => valueOf(db, kind, key),
  list: async (kind) => [
    ...db.rows(
      Item,
      'SELECT key, value, task_id AS streamId FROM shelf WHERE kind = ? ORDER BY key',
      kind,
    ),
  ],
  put: async (kind, key, value, taskId = null) => void db.run(PUT, kind, key, value, taskId),
  remove: async (kind, key) =>
    void db.run('DELETE FROM shelf WHERE kind = ? AND key = ?', kind, key),
})

/** Keeps the side tables in step with a fact. */
const project = (db: Database, id: string, fact: Fact): void => {
  if (fact.type === 'TaskCreated' || fact.type === 'TaskDescribed')
    board.putSearchText(db, id, fact.description)
  if (fact.type === 'AttachmentRemoved')
    db.run('DELETE FROM attachments WHERE task_id = ? AND filename = ?', id, fact.filename)
}

const append = (db: Database, commit: Commit): 'appended' | 'conflict' => {
  const { streamId: taskId, task, entries, request, batch } = commit
  const [first] = entries
  if (batch && batch.seq !== log.lastSeq(db, taskId)) return 'conflict'
  if (batch && batch.number <= Number(valueOf(db, 'mark', batch.sender))) return 'appended'
  if (first && first.seq !== log.lastSeq(db, taskId) + 1) return 'conflict'
  let position = 0
  for (const entry of entries) {
    position = log.insertFact(db, taskId, entry)
    if (task && Fact.is(entry.fact)) project(db, taskId, entry.fact)
  }
  for (const [filename, bytes] of commit.attachments ?? [])
    db.run('INSERT INTO attachments VALUES (?, ?, ?)', taskId, filename, bytes)
  if (commit.copyActivity) log.copyActivity(db, taskId, commit.copyActivity)
  log.insertActivity(db, commit.activity ?? [])
  if (first && task) board.putSummary(db, toSummary(task), position)
  if (request)
    db.run(
      "INSERT INTO shelf VALUES ('request', ?, ?, ?)",
      request.key,
      requestValue(commit),
      taskId,
    )
  if (batch) db.run(PUT, 'mark', batch.sender, String(batch.number), taskId)
  return 'appended'
}

const deleteTask = (db: Database, taskId: string, seq: number): boolean => {
  if (log.lastSeq(db, taskId) !== seq) return false
  log.eraseTask(db, taskId, new Date().toISOString())
  for (const table of ['board', 'search', 'attachments', 'shelf'])
    db.run(`DELETE FROM ${table} WHERE task_id = ?`, taskId)
  return true
}

const storeOn = (db: Database): Store => {
  const listeners = new Set<() => void>()
  const { write: grow, flush } = groupCommits(db, () =>
    [...listeners].forEach((listener) => listener()),
  )
  return {
    append: async (commit) => grow(() => append(db, commit)),
    readFacts: async (codec, taskId, after, limit) =>
      log.readFacts(codec, db, taskId, after, limit),
    appendActivity: async (events) => grow(() => log.insertActivity(db, events)),
    readActivity: async (taskId, query) => log.readActivity(db, taskId, query),
    countActivity: async (taskId, phaseIndex) => log.countActivity(db, taskId, phaseIndex),
    readLog: async (query) => log.readLog(db, query),
    lastPosition: async () => log.lastPosition(db),
    watch: (listener) => {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
    readSummary: async (taskId) => board.readSummary(db, taskId),
    listTasks: async (query) => board.listTasks(db, query),
    busyTasks: async () => board.busyTasks(db),
    rebuildProjections: async () => board.rebuildBoard(db),
    deleteStream: (taskId, seq) => grow(() => deleteTask(db, taskId, seq)),
    readAttachment: async (taskId, filename) => {
      const sql = 'SELECT bytes FROM attachments WHERE task_id = ? AND filename = ?'
      return db.first(Blob, sql, taskId, filename)?.bytes ?? null
    },
    ...shelved(shelfIn(db)),
    cluster: null,
    close: async () => (flush(), db.close()),
  }
}

/** Opens the store in one SQLite file, creating or migrating it as needed. */
export const openSqliteStore = (
  path: string,
  synchronous: Synchronous = 'FULL',
): E.Either<string, Store> =>
  E.tryCatch(
    () => {
      const db = openDatabase(path, synchronous)
      board.rebuildBoard(db)
      return storeOn(db)
    },
    (error) => `Cannot open the store ${path}: ${messageOf(error)}.`,
  )
