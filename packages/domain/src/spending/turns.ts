// What each of a task's turns has used. It outlives the task, and so holds no prompt.
import { Usage } from '@baton/shared'
import { fingerprint, list, nullable, oneOf, struct, Timestamp } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { HandoffFact } from '../handoffs/facts.js'
import { findOpenHandoff } from '../handoffs/queries.js'
import type { ReviewFact } from '../review/facts.js'
import type { ReviewState } from '../review/state.js'
import type { RewindState } from '../rewind/state.js'
import { oldestFirst, push, pushAll, type Stack } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'

const SpentTurn = struct({
  /** The same in every copy that a fork or an import has made of the turn. */
  key: t.string,
  isCopy: t.boolean,
  at: Timestamp,
  isFirstOfHandoff: t.boolean,
  agentName: t.string,
  model: nullable(t.string),
  usage: Usage,
  fate: oneOf('landed', 'open', 'thrown_away'),
})
export type SpentTurn = t.TypeOf<typeof SpentTurn>

export const TaskSpending = struct({ repo: t.string, turns: list(SpentTurn) })
export type TaskSpending = t.TypeOf<typeof TaskSpending>

type EndedTurn = Omit<SpentTurn, 'fate'> & {
  readonly handoffIndex: number
  readonly hasLanded: boolean
}

export interface SpendingState extends RewindState, ReviewState {
  readonly endedTurns: Stack<EndedTurn>
}

export const initialSpending = { endedTurns: null }

const asCopies = ({ endedTurns }: SpendingState): Partial<SpendingState> => ({
  endedTurns: pushAll(
    null,
    oldestFirst(endedTurns).map((it) => ({ ...it, isCopy: true })),
  ),
})

/** What was rewound at that moment is not in the work that lands. */
const asLanded = ({ endedTurns, rewoundHandoffs }: SpendingState): Partial<SpendingState> => ({
  endedTurns: pushAll(
    null,
    oldestFirst(endedTurns).map((it) =>
      rewoundHandoffs.has(it.handoffIndex) ? it : { ...it, hasLanded: true },
    ),
  ),
})

export const spendingReducers: Reducers<SpendingState, never, HandoffFact | ReviewFact | TaskFact> =
  {
    TurnEnded: (task, { handoffIndex, usage, snapshot }, { seq, at }) => {
      const handoff = findOpenHandoff(task, handoffIndex)
      if (!handoff) return {}
      const { agentName, model, turns } = handoff.record
      const key = `${Date.parse(at)}-${fingerprint(JSON.stringify([task.createdAt, seq, snapshot]))}`
      const isFirstOfHandoff = turns.length <= 1
      const turn = {
        key,
        isCopy: false,
        at,
        isFirstOfHandoff,
        agentName,
        model,
        usage,
        handoffIndex,
        hasLanded: false,
      }
      return { endedTurns: push(task.endedTurns, turn) }
    },
    MergeEnded: (task, { error }) => (error === null ? asLanded(task) : {}),
    // The user has merged it by hand.
    StandingNoted: (task, { unmerged }) =>
      !unmerged && task.measured?.size.count ? asLanded(task) : {},
    Forked: asCopies,
    Imported: asCopies,
  }

/** The facts that can change `spendingOf`. */
export const SPENDING_FACTS = [
  ...Object.keys(spendingReducers),
  ...['TaskCreated', 'StatusChanged', 'Rewound'],
]

export const spendingOf = (task: SpendingState, isDeleted = false): TaskSpending => {
  const isGivenUp = isDeleted || task.status.type === 'cancelled' || task.status.type === 'failed'
  const fateOf = ({ handoffIndex, hasLanded }: EndedTurn): SpentTurn['fate'] => {
    if (hasLanded) return 'landed'
    return isGivenUp || task.rewoundHandoffs.has(handoffIndex) ? 'thrown_away' : 'open'
  }
  return TaskSpending.encode({
    repo: task.repo,
    turns: oldestFirst(task.endedTurns).map((turn) => ({ ...turn, fate: fateOf(turn) })),
  })
}
