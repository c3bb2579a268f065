import * as t from 'io-ts'
import { inBlockedOrder } from '../index.js'

const Item = t.intersection([
  t.type({ id: t.string, title: t.string }),
  t.partial({ description: t.string, blockedBy: t.array(t.string) }),
])
export type Item = t.TypeOf<typeof Item>

const canBeOrdered = (items: readonly Item[]): boolean => {
  try {
    return inBlockedOrder(items).length > 0
  } catch {
    return false
  }
}

const TASKS_RULE =
  'at least one task, with ids that differ and a blockedBy that names only other tasks, in no circle'
export const Decomposition = t.type({
  tasks: t.refinement(t.array(Item), canBeOrdered, TASKS_RULE),
})

const Finding = t.intersection([
  t.type({ severity: t.keyof({ serious: null, minor: null }), title: t.string }),
  t.partial({ detail: t.string }),
])
export const Review = t.type({ findings: t.array(Finding) })

/** The keys of `.baton/config.json` that Ralph reads. Baton has checked them before the run. */
export const Config = t.partial({
  check: t.union([t.string, t.array(t.string), t.null]),
  maxRounds: t.union([t.number, t.null]),
})

export interface State {
  readonly items: readonly Item[]
  /** The titles of the items of earlier rounds. */
  readonly done: readonly string[]
  readonly round: number
  readonly maxRounds: number
  readonly check: string | readonly string[] | null
  /** Whether the check failed when it last ran. */
  readonly checkFails: boolean
  /** How the round has gone so far. */
  readonly verdict: 'fine' | 'unchanged' | 'faulty'
}
