import type { Dialect } from '../sql/database.js'
import { sql } from '../sql/statement.js'

const ROWS_AT_ONCE = 50

export const dialect: Dialect = {
  textList: (texts) => sql`json_each(${JSON.stringify(texts)}) AS list`,
  indexOf: (text, part) => sql`instr(${text}, ${part})`,
  // A piece has 50 rows or one, so that each table needs only two prepared statements.
  *rowSources(table, rows) {
    const names = Object.keys(table.columns)
    const tuple = `(?${',?'.repeat(names.length - 1)})`
    for (let start = 0, count; start < rows.length; start += count) {
      count = rows.length - start >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1
      const values: unknown[] = []
      for (const row of rows.slice(start, start + count))
        for (const name of names) values.push(row[name])
      yield { text: `VALUES ${tuple}${`,${tuple}`.repeat(count - 1)}`, values }
    }
  },
  typeName: (type) => (type === 'text' ? 'TEXT' : 'INTEGER'),
  columnNames: (table) => sql`SELECT name FROM pragma_table_info(${table})`,
  streamTables: ['attachments', 'shelf'],
  storesRawAsJson: false,
}
