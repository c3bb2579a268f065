import * as t from 'io-ts'
import { refine, variantOf } from './combinators.js'

const hasText = (text: string): boolean => text.trim() !== ''
export const Text = refine(t.string, 'text that is not empty', hasText, { minLength: 1 })

const isInner = (path: string): boolean => !path.startsWith('/') && !path.split('/').includes('..')
export const InnerPath = refine(Text, 'a path inside the repository', isInner)

const wholeFrom = (minimum: number): t.Type<number> => {
  const holds = (value: number): boolean => Number.isSafeInteger(value) && value >= minimum
  return refine(t.number, `a whole number, ${minimum} or more`, holds, { type: 'integer', minimum })
}

export const Count = wholeFrom(0)
export const PositiveCount = wholeFrom(1)

const isPositive = (value: number): boolean => Number.isFinite(value) && value > 0
export const Positive = refine(t.number, 'a number above 0', isPositive, { exclusiveMinimum: 0 })

const isUtc = (text: string): boolean =>
  /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/.test(text) && !isNaN(Date.parse(text))
export const Timestamp = refine(t.string, 'an ISO 8601 time in UTC', isUtc, { format: 'date-time' })

/** A number or boolean as a query string holds it. */
export const fromQuery = <A>(inner: t.Type<A>): t.Type<A> => {
  const parse = (value: unknown): unknown =>
    typeof value === 'string' && /^(0|[1-9]\d*|true|false)$/.test(value) ? JSON.parse(value) : value
  return variantOf(inner, {}, (value, context) => inner.validate(parse(value), context))
}

const COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/

/** A full commit id. git could take any other text in its place for an option. */
export const CommitId = refine(t.string, 'the id of a commit', (text) => COMMIT.test(text), {
  pattern: COMMIT.source,
})
