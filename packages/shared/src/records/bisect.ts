import * as t from 'io-ts'
import { nullable, oneOf, struct, withDefault } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'

/** Why a bisect names no handoff. */
export const BisectReason = oneOf(
  'passes_now',
  'failed_from_start',
  'flaky',
  'skipped',
  'by_hand',
  'from_base',
  'parallel_merge',
  'stopped',
)
export type BisectReason = t.TypeOf<typeof BisectReason>

/** The latest search for the handoff after which a command first fails. */
export const Bisect = struct({
  state: oneOf('running', 'found', 'not_found'),
  command: t.string,
  handoffIndex: nullable(Count),
  runs: Count,
  reason: nullable(BisectReason),
  detail: nullable(t.string),
  /** The end of what the command wrote where it first failed. A summary leaves it empty. */
  output: withDefault(t.string, ''),
})
export type Bisect = t.TypeOf<typeof Bisect>
