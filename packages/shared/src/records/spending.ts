import * as t from 'io-ts'
import { nullable, oneOf, struct } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'

export const groupings = ['day', 'repo', 'agent', 'model'] as const
export const Grouping = oneOf(...groupings)
export type Grouping = t.TypeOf<typeof Grouping>

/** What a group of turns has used. Null means that no program told it. */
export const SpendingRow = struct({
  key: t.string,
  handoffs: Count,
  inputTokens: nullable(Count),
  outputTokens: nullable(Count),
  costUsd: nullable(t.number),
  /** The parts of `costUsd` whose work is on the base, and whose work was rewound, given up or deleted. */
  landedUsd: nullable(t.number),
  thrownAwayUsd: nullable(t.number),
  turns: Count,
  /** The turns that `costUsd` leaves out, because their program told no cost. */
  turnsWithoutCost: Count,
})
export type SpendingRow = t.TypeOf<typeof SpendingRow>

const CSV_COLUMNS = [
  'key',
  'handoffs',
  'inputTokens',
  'outputTokens',
  'costUsd',
  'landedUsd',
  'thrownAwayUsd',
  'turns',
  'turnsWithoutCost',
] as const

/** A spreadsheet takes text that begins with one of these for a formula, unless a quote comes first. */
const FORMULA = /^(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])/

const toCell = (value: string | number | null): string => {
  if (typeof value !== 'string') return String(value ?? 'unknown')
  const text = FORMULA.test(value) ? `'${value}` : value
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export const spendingCsv = (rows: readonly SpendingRow[]): string =>
  [CSV_COLUMNS, ...rows.map((row) => CSV_COLUMNS.map((column) => toCell(row[column])))]
    .map((cells) => `${cells.join()}\n`)
    .join('')
