// A task that needs other tasks' work, and one that was split into parts, which it then waits for.
import { Budget } from '@baton/shared'
import { Dependency, list, nullable, optionals, struct, type Part } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { HandoffFact } from '../handoffs/facts.js'
import { findOpenHandoff } from '../handoffs/queries.js'
import type { LandingState } from '../landing/state.js'
import type { PlanningFact } from '../planning/planning.js'
import { defineFact, type FactsOf } from '../stream/facts.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { cancelledIf } from '../tasks/state.js'

/** A task that is to be made. `after` has the ids of other such tasks. */
const NewPart = struct({ id: t.string, description: t.string, after: list(t.string) })
export type NewPart = t.TypeOf<typeof NewPart>

/** What each part is started with. */
const PartsStart = struct({
  agentName: nullable(t.string),
  choice: optionals({ provider: t.string, model: t.string, effort: t.string }),
  budget: nullable(optionals(Budget.type.type.props)),
  sandbox: t.boolean,
  unattended: t.boolean,
  land: t.boolean,
})
export type PartsStart = t.TypeOf<typeof PartsStart>

export const dependencyFacts = {
  DependenciesSet: defineFact(
    { dependencies: list(Dependency) },
    {
      history: ({ dependencies }) => [
        'dependencies_set',
        { text: dependencies.map(({ title }) => title).join(', ') || null },
      ],
    },
  ),

  DependenciesNoted: defineFact({ dependencies: list(Dependency) }, {}),

  /** All that it needs is on the base, and its work may begin. */
  DependenciesMet: defineFact({}, { history: () => ['dependencies_met', {}] }),

  /** `inherited` is what the task itself was waiting for, and so what each part waits for. */
  TaskSplit: defineFact(
    { parts: list(NewPart), inherited: list(Dependency), baseBranch: nullable(t.string) },
    { history: ({ parts }) => ['task_split', { count: parts.length }] },
  ),

  PartsStartAsked: defineFact({ start: PartsStart }, { history: () => ['parts_started', {}] }),

  /** The parts have been made, and started if that was asked for. `problem` says why some were not. */
  PartsSetUp: defineFact(
    { problem: nullable(t.string) },
    { history: ({ problem }) => (problem ? ['parts_not_started', { text: problem }] : null) },
  ),
}

export type DependencyFact = FactsOf<typeof dependencyFacts>

export interface Split {
  readonly parts: readonly NewPart[]
  readonly inherited: readonly Dependency[]
  readonly baseBranch: string | null
  readonly areMade: boolean
  /** What has yet to be done to the parts, and the `seq` of the fact that asked for it. */
  readonly due: { readonly seq: number; readonly start: PartsStart | null } | null
  readonly problem: string | null
  /** False once the task has been completed or cancelled. */
  readonly isAwaited: boolean
}

export interface DependenciesState extends LandingState {
  readonly dependencies: readonly Dependency[]
  /** True once its work has begun, or may begin. Planning does not count. */
  readonly isReleased: boolean
  readonly proposedParts: readonly Part[]
  readonly split: Split | null
}

export const initialDependencies = {
  dependencies: [],
  isReleased: false,
  proposedParts: [],
  split: null,
} satisfies Partial<DependenciesState>

type Patch = Partial<DependenciesState>

const changeSplit = ({ split }: DependenciesState, fields: Partial<Split>): Patch => ({
  split: split && { ...split, ...fields },
})

export const dependencyReducers: Reducers<
  DependenciesState,
  DependencyFact,
  TaskFact | HandoffFact | WorkflowFact | PlanningFact
> = {
  DependenciesSet: (_, { dependencies }) => ({ dependencies }),
  DependenciesNoted: (_, { dependencies }) => ({ dependencies }),
  DependenciesMet: () => ({ isReleased: true }),

  TaskSplit: (_, { type: __, ...split }, { seq }) => ({
    proposedParts: [],
    requestedBranch: split.baseBranch,
    split: { ...split, areMade: false, due: { seq, start: null }, problem: null, isAwaited: true },
  }),
  PartsStartAsked: (task, { start }, { seq }) =>
    changeSplit(task, { due: { seq, start }, isAwaited: !task.isReleased }),
  PartsSetUp: (task, { problem }) => changeSplit(task, { areMade: true, due: null, problem }),

  PlanSet: ({ proposedParts }, { parts, handoffIndex }) => ({
    proposedParts: handoffIndex === null ? proposedParts : parts,
  }),
  TurnStarted: (task, { handoffIndex }) =>
    findOpenHandoff(task, handoffIndex)?.role === 'planner'
      ? {}
      : { isReleased: true, proposedParts: [] },
  ExecutorStarted: () => ({ isReleased: true, proposedParts: [] }),
  TaskSettled: (task) => changeSplit(task, { isAwaited: false }),
  Forked: () => ({ split: null }),
  // The tasks that it names are in another store.
  Imported: ({ split, dependencies, isReleased, status }) => ({
    split: null,
    dependencies: [],
    ...((split || dependencies.length > 0) &&
      !isReleased &&
      status.type === 'waiting' &&
      cancelledIf(true)),
  }),
}
