type Parameter = string | number | null | Uint8Array | readonly unknown[]

/** SQL with a `?` for each value. Tables are written as PostgreSQL names them: `baton.log`. */
export interface Sql {
  readonly text: string
  readonly values: readonly unknown[]
}

const isSql = (part: Sql | Parameter): part is Sql =>
  typeof part === 'object' && part !== null && !Array.isArray(part) && !ArrayBuffer.isView(part)

/** A template whose values become parameters. A value that is itself `Sql` is spliced in. */
export const sql = (texts: TemplateStringsArray, ...parts: readonly (Sql | Parameter)[]): Sql => {
  let text = texts[0] ?? ''
  const values: unknown[] = []
  parts.forEach((part, index) => {
    text += (isSql(part) ? part.text : '?') + texts[index + 1]
    if (isSql(part)) values.push(...part.values)
    else values.push(part)
  })
  return { text, values }
}

/** Text that goes into a statement as it is, such as a table's name. Never for a user's input. */
export const literal = (text: string): Sql => ({ text, values: [] })

/** Joins conditions with AND, leaving out those that are `false`. */
export const allOf = (...conditions: readonly (Sql | false)[]): Sql =>
  conditions.filter((it) => it !== false).reduce((all, next) => sql`${all} AND ${next}`)
