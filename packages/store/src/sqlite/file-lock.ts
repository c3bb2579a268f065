import Sqlite from 'better-sqlite3'

/**
 * Takes an exclusive lock on a file, and gives the function that releases it, or null when another
 * process has it. The lock is SQLite's, because the system drops that one when its process dies,
 * however it dies: there is never a stale lock to judge.
 */
export const lockFile = (path: string): (() => void) | null => {
  const db = new Sqlite(path, { timeout: 0 })
  try {
    db.pragma('journal_mode = MEMORY')
    db.exec('BEGIN EXCLUSIVE')
    return () => void db.close()
  } catch (error) {
    db.close()
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return null
    throw error
  }
}
