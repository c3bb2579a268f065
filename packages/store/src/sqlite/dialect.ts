import { insertText, sql, type Dialect, type Sql, type Table, type TableRow } from '../sql/query.js'

const ROWS_AT_ONCE = 50

const tuple = (length: number): string => `(?${',?'.repeat(length - 1)})`

/** Binding is most of the cost of an insert, so a value that all rows share is bound only once. */
const insertMany = (table: Table, rows: readonly TableRow[]): Sql => {
  const varying: number[] = []
  const values: unknown[] = []
  const columns = (rows[0] ?? []).map((value, column) => {
    if (rows.some((row) => row[column] !== value)) return `column${varying.push(column)}`
    values.push(value)
    return '?'
  })
  for (const row of rows) for (const column of varying) values.push(row[column])
  const tuples = Array(rows.length).fill(tuple(varying.length)).join()
  // Without a WHERE, SQLite would read a following ON CONFLICT as part of a join.
  const source = `SELECT ${columns.join()} FROM (VALUES ${tuples}) WHERE true`
  return { text: insertText(table, source), values }
}

/** Most commits insert single rows, so each table's statement for that is written only once. */
const singleInserts = new Map<Table, string>()

const insertOne = (table: Table, values: TableRow): Sql => {
  let text = singleInserts.get(table)
  if (!text) singleInserts.set(table, (text = insertText(table, `VALUES ${tuple(values.length)}`)))
  return { text, values }
}

export const dialect: Dialect = {
  textList: (texts) => sql`json_each(${JSON.stringify(texts)}) AS list`,
  indexOf: (text, part) => sql`instr(${text}, ${part})`,
  // A piece has 50 rows or one, so that a table needs only a few prepared statements.
  *insert(table, rows) {
    let start = 0
    for (; start + ROWS_AT_ONCE <= rows.length; start += ROWS_AT_ONCE)
      yield insertMany(table, rows.slice(start, start + ROWS_AT_ONCE))
    for (const row of rows.slice(start)) yield insertOne(table, row)
  },
  typeName: (type) => (type === 'text' ? 'TEXT' : 'INTEGER'),
  columnNames: (table) => sql`SELECT name FROM pragma_table_info(${table})`,
  addGrams: (pairs) => sql`INSERT INTO passage_grams (rowid, grams)
    SELECT value ->> 0, value ->> 1 FROM json_each(${pairs})`,
  // FTS5 uses a bound on the id only if it is an integer, and a parameter is bound as a real.
  withGrams: (grams, before, limit) => sql`SELECT rowid FROM passage_grams
    WHERE passage_grams MATCH ${grams.join(' ')} AND rowid < CAST(${before} AS INTEGER)
    ORDER BY rowid DESC LIMIT ${limit}`,
  streamTables: ['attachments', 'shelf', 'passages'],
  storesRawAsJson: false,
}
