// The floor: one insert for each step.
import Sqlite from 'better-sqlite3'

export const open = async (database, { steps, synchronous }) => {
  const db = new Sqlite(database)
  db.pragma('journal_mode = WAL')
  db.pragma(`synchronous = ${synchronous}`)
  const insert = db
    .exec('CREATE TABLE steps (run TEXT, body TEXT)')
    .prepare('INSERT INTO steps VALUES (?, ?)')
  const run = async (id) => {
    let count = 0
    while (count < steps) count += (await insert.run(id, JSON.stringify({ count }))).changes
    return { count, items: [] }
  }
  return { run, close: () => db.close() }
}
