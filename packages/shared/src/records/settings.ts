import * as t from 'io-ts'
import { nullable, struct, withDefault } from '../codec/combinators.js'
import { Positive, Text } from '../codec/scalars.js'
import { Budget, noBudget } from './usage.js'

export const defaultSettings = { defaultProvider: null, budget: noBudget, silenceSeconds: 600 }

export const Settings = struct({
  /** For agents that name none. Null takes the first program found. */
  defaultProvider: nullable(Text),
  /** What a new task starts with. */
  budget: withDefault(Budget, defaultSettings.budget),
  /** How long a program may say nothing before it is flagged. */
  silenceSeconds: withDefault(Positive, defaultSettings.silenceSeconds),
})
export type Settings = t.TypeOf<typeof Settings>
