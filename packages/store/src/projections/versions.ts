// The table `projections` holds each projection's version. While one is being rebuilt, in the order
// of the streams' ids, `rebuilt_up_to` is the last id that is done. Afterwards it is null.
import { nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Dialect } from '../sql/database.js'
import { exists, literal, select, sql, type Query } from '../sql/query.js'
import { board } from './board.js'
import type { Projection } from './projection.js'
import { search } from './search.js'

export const projections: readonly Projection[] = [board, search]

const Progress = t.type({ name: t.string, version: t.number, rebuilt_up_to: nullable(t.string) })
const Column = t.type({ name: t.string })

function* readProgress(): Query<readonly { projection: Projection; upTo: string | null }[]> {
  const rows = yield* select(Progress, sql`SELECT * FROM baton.projections ORDER BY rebuilt_up_to`)
  // A row of another version is left to the server that has that version.
  return rows.flatMap(({ name, version, rebuilt_up_to: upTo }) =>
    projections
      .filter((it) => it.name === name && it.version === version)
      .map((projection) => ({ projection, upTo })),
  )
}

/** The projections that are being rebuilt, and the id up to which all of them are done. */
export function* unfinishedProjections(): Query<{
  unfinished: readonly Projection[]
  upTo: string
}> {
  const rows = (yield* readProgress()).filter(({ upTo }) => upTo !== null)
  return { unfinished: rows.map((row) => row.projection), upTo: rows[0]?.upTo ?? '' }
}

export function* saveProgress({ name }: Projection, upTo: string | null): Query<void> {
  yield sql`UPDATE baton.projections SET rebuilt_up_to = ${upTo} WHERE name = ${name}`
}

/** The projections whose rebuild has to start: their stored version differs, or they were emptied. */
export function* outdatedProjections(): Query<readonly Projection[]> {
  const upToDate: Projection[] = []
  for (const { projection, upTo } of yield* readProgress()) {
    const emptied = sql`SELECT 1 FROM baton.log
      WHERE NOT EXISTS (SELECT 1 FROM baton.${literal(projection.name)}) LIMIT 1`
    if (upTo === '' || !(yield* exists(emptied))) upToDate.push(projection)
  }
  return projections.filter((it) => !upToDate.includes(it))
}

/** Makes the outdated projections' tables fit for new rows, and notes that they are to be rebuilt. */
export function* prepareProjections(dialect: Dialect): Query<void> {
  for (const { name, version, columns } of yield* outdatedProjections()) {
    yield literal(`CREATE TABLE IF NOT EXISTS baton.${name} (task_id text PRIMARY KEY)`)
    const present = yield* select(Column, dialect.columnNames(name))
    for (const [column, type] of Object.entries(columns))
      if (!present.some((it) => it.name === column))
        yield literal(`ALTER TABLE baton.${name} ADD COLUMN ${column} ${dialect.typeName(type)}`)
    yield sql`INSERT INTO baton.projections VALUES (${name}, ${version}, '')
      ON CONFLICT (name) DO UPDATE SET version = excluded.version, rebuilt_up_to = ''`
  }
}
