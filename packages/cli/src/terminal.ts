import { messageOf } from '@baton/shared/internal'

/** Data goes to standard output. */
export const print = (text: string): void => void process.stdout.write(`${text}\n`)

/** Progress and faults go to standard error. */
export const tell = (text: string): void => void process.stderr.write(`${text}\n`)

export const report = (error: unknown): void => tell(`baton: ${tame(messageOf(error))}`)

export const exitCodes = { done: 0, failed: 1, usage: 2, needsUser: 3 } as const

export const fail = (message: string): number => {
  report(message)
  return exitCodes.failed
}

export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2))

/** Text from files and agents must not steer the terminal, so control characters become spaces. */
export const printTable = (rows: readonly (readonly string[])[]): void => {
  const widthOf = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column))
  for (const row of rows) {
    const cells = row.map((cell, column) =>
      cell.replace(/\p{Cc}/gu, ' ').padEnd(widths[column] ?? 0),
    )
    print(cells.join('  ').trimEnd())
  }
}

/** An agent's or a user's text with its lines, and without anything that could steer the terminal. */
export const tame = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]/gu, ' ')

/** A mistake in how the command was called. */
export const usageError = (message: string): Error =>
  Object.assign(new Error(message), { name: 'UsageError' })
