import { insertText, sql, type Dialect } from '../sql/query.js'

const ROWS_AT_ONCE = 5000

export const dialect: Dialect = {
  textList: (texts) => sql`unnest(${texts}::text[]) AS list (value)`,
  indexOf: (text, part) => sql`strpos(${text}, ${part})`,
  // One array for each column is much quicker to parse than one parameter for each value.
  *insert(table, rows) {
    const types = Object.values(table.columns)
    const arrays = types.map((type) => `?::${type}[]`).join()
    const text = insertText(table, `SELECT * FROM unnest(${arrays})`)
    for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
      const piece = rows.slice(start, start + ROWS_AT_ONCE)
      yield { text, values: types.map((_, column) => piece.map((row) => row[column])) }
    }
  },
  typeName: (type) => type,
  columnNames: (table) => sql`SELECT column_name FROM information_schema.columns
    WHERE table_schema = 'baton' AND table_name = ${table}`,
  streamTables: ['attachments', 'shelf', 'owners'],
  storesRawAsJson: true,
}
