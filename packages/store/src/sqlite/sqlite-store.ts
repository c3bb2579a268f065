import { Settings } from '@baton/shared'
import { Bytes, defaultSettings, messageOf, type Fact } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Commit, Store } from '../store.js'
import * as board from './board.js'
import { openDatabase, storedJson, type Database, type Synchronous } from './database.js'
import * as log from './log.js'
import { groupCommits } from './group-commit.js'

const Blob = t.type({ bytes: Bytes })
const Value = t.type({ value: t.string })
const Request = t.type({ fingerprint: t.string, taskId: t.string })

/** Keeps the side tables in step with a fact. */
const project = (db: Database, id: string, fact: Fact): void => {
  if (fact.type === 'TaskCreated' || fact.type === 'TaskDescribed')
    board.putSearchText(db, id, fact.description)
  if (fact.type === 'AttachmentRemoved')
    db.run('DELETE FROM attachments WHERE task_id = ? AND filename = ?', id, fact.filename)
}

const append = (db: Database, commit: Commit): 'appended' | 'conflict' => {
  const { taskId, summary, entries, request } = commit
  const [first] = entries
  if (first && first.seq !== log.lastSeq(db, taskId) + 1) return 'conflict'
  let position = 0
  for (const entry of entries) {
    position = log.insertFact(db, taskId, entry)
    project(db, taskId, entry.fact)
  }
  for (const [filename, bytes] of commit.attachments ?? [])
    db.run('INSERT INTO attachments VALUES (?, ?, ?)', taskId, filename, bytes)
  if (commit.inherits) log.copyActivity(db, taskId, commit.inherits)
  log.insertActivity(db, commit.activity ?? [])
  if (first && summary) board.putSummary(db, summary, position)
  if (request)
    db.run('INSERT INTO requests VALUES (?, ?, ?)', request.key, request.fingerprint, taskId)
  return 'appended'
}

const deleteTask = (db: Database, taskId: string): void => {
  log.eraseTask(db, taskId, new Date().toISOString())
  for (const table of ['board', 'search', 'attachments', 'requests'])
    db.run(`DELETE FROM ${table} WHERE task_id = ?`, taskId)
}

const storeOn = (db: Database): Store => {
  const listeners = new Set<() => void>()
  const { write: grow, flush } = groupCommits(db, () =>
    [...listeners].forEach((listener) => listener()),
  )
  return {
    append: async (commit) => grow(() => append(db, commit)),
    readFacts: async (taskId, after, limit) => log.readFacts(db, taskId, after, limit),
    appendActivity: async (events) => grow(() => log.insertActivity(db, events)),
    readActivity: async (taskId, query) => log.readActivity(db, taskId, query),
    countActivity: async (taskId, phaseIndex) => log.countActivity(db, taskId, phaseIndex),
    writeBundle: async (hash, code) =>
      void db.run('INSERT OR IGNORE INTO bundles VALUES (?, ?)', hash, code),
    readBundle: async (hash) =>
      db.first(Value, 'SELECT code AS value FROM bundles WHERE hash = ?', hash)?.value ?? null,
    readLog: async (query) => log.readLog(db, query),
    lastPosition: async () => log.lastPosition(db),
    watch: (listener) => {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
    readSummary: async (taskId) => board.readSummary(db, taskId),
    listTasks: async (query) => board.listTasks(db, query),
    busyTasks: async () => board.busyTasks(db),
    deleteTask: async (taskId) => grow(() => deleteTask(db, taskId)),
    readAttachment: async (taskId, filename) => {
      const sql = 'SELECT bytes FROM attachments WHERE task_id = ? AND filename = ?'
      return db.first(Blob, sql, taskId, filename)?.bytes ?? null
    },
    findRequest: async (key) =>
      db.first(Request, 'SELECT fingerprint, task_id AS taskId FROM requests WHERE key = ?', key),
    readSettings: async () => {
      const row = db.first(Value, "SELECT value FROM settings WHERE name = 'user'")
      return row ? storedJson(Settings, row.value) : defaultSettings
    },
    writeSettings: async (settings) =>
      void db.run("REPLACE INTO settings VALUES ('user', ?)", JSON.stringify(settings)),
    isTrusted: async (repo) =>
      db.first(t.unknown, 'SELECT 1 FROM trusted_repos WHERE path = ?', repo) !== null,
    setTrusted: async (repo, trusted) =>
      void db.run(
        trusted
          ? 'REPLACE INTO trusted_repos VALUES (?)'
          : 'DELETE FROM trusted_repos WHERE path = ?',
        repo,
      ),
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
