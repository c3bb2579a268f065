// What a task does not take over from the one whose facts it begins with.
import type { FactOf } from './fact.js'
import { oldestFirst, push, type Stack } from './stack.js'
import { isBusy, type Handoff, type TaskState } from './state.js'

/** A program's conversation belongs to the other task and its folder, so it is rebuilt here. */
const forgetful = (handoff: Handoff): Handoff => ({ ...handoff, session: null, claim: null })

const stackOf = (handoffs: readonly Handoff[]): Stack<Handoff> =>
  handoffs.map(forgetful).reduce<Stack<Handoff>>(push, null)

/** No approval in a file from elsewhere counts here. */
const distrusted = { imported: true, unattended: false, grants: null } as const

export const forked = (state: TaskState, fact: FactOf<'Forked'>, at: string): TaskState => ({
  ...state,
  ...(fact.imported && distrusted),
  forkedFrom: fact.origin,
  createdAt: at,
  begunAt: at,
  open: state.open.map(forgetful),
  closed: stackOf(oldestFirst(state.closed)),
})

/** Importing starts nothing, so whatever was under way counts as cancelled. */
export const imported = (state: TaskState, at: string): TaskState => {
  const cutShort = [...state.open, ...state.nodes.map(({ handoff }) => handoff)].map(
    (it): Handoff => ({ ...it, record: { ...it.record, outcome: 'cancelled', completedAt: at } }),
  )
  const status = isBusy(state) ? ({ type: 'cancelled' } as const) : state.status
  return {
    ...state,
    ...distrusted,
    ...{ status, resting: status, open: [], nodes: [], delivering: false },
    closed: stackOf([...oldestFirst(state.closed), ...cutShort]),
    executor: { ...state.executor, stage: 'none' },
  }
}
