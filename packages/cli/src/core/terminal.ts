import type { Problem } from '@baton/shared'
import { messageOf } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { CommonFlags } from './program.js'

export const exitCodes = { done: 0, failed: 1, usage: 2, needsUser: 3 } as const

/** Why a command stopped: it was called wrongly, the server refused it, or something else failed. */
export type Failure =
  | { readonly type: 'usage' | 'failed'; readonly message: string }
  | { readonly type: 'refused'; readonly message: string; readonly problem: Problem }

export const failed = (message: string): Failure => ({ type: 'failed', message })

/** It is also an Error, so that code with no Either to return can throw it. */
export const usageError = (message: string): Failure =>
  Object.assign(new Error(message), { type: 'usage' } as const)

export const toFailure = (thrown: unknown): Failure =>
  (t.type({ type: t.literal('usage') }).is(thrown) ? usageError : failed)(messageOf(thrown))

/** Replaces control characters, which could steer the terminal, but keeps line breaks and tabs. */
export const sanitize = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]/gu, ' ')

/** Data goes to standard output. */
export const print = (text: string): void => void process.stdout.write(`${text}\n`)

/** Text that Baton did not write. A terminal gets it made harmless, and a pipe gets it as it is. */
export const printAgentText = (text: string): void =>
  print(process.stdout.isTTY ? sanitize(text) : text)

/** Progress and errors go to standard error. */
export const printStatus = (text: string): void => void process.stderr.write(`${text}\n`)

export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2))

/** Prints a command's result, as JSON or as text, and returns the exit code for success. */
export const printResult = ({ json }: CommonFlags, result: unknown, text: string): number => {
  if (json) printJson(result)
  else print(text)
  return exitCodes.done
}

export const report = (error: unknown): void => printStatus(`baton: ${sanitize(messageOf(error))}`)

/** Prints the failure, and returns the command's exit code. */
export const reportFailure = ({ type, message }: Failure): number => {
  report(message)
  return type === 'usage' ? exitCodes.usage : exitCodes.failed
}

export const fail = (message: string): number => reportFailure(failed(message))

/** One line for each row, in aligned columns. Control characters in a cell become spaces. */
export const formatTable = (rows: readonly (readonly string[])[]): string => {
  const widthOf = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column))
  const pad = (cell: string, column: number): string =>
    cell.replace(/\p{Cc}/gu, ' ').padEnd(widths[column] ?? 0)
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n')
}
