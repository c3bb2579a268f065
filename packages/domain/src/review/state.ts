import type { TaskSummary } from '@baton/shared'
import type { HandoffFact } from '../handoffs/facts.js'
import type { OfType } from '../stream/facts.js'
import type { Effect } from '../stream/stream.js'
import { noChange, type Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { WorkflowsState } from '../workflows/state.js'
import type { MergePrepared, Prepared, ReviewFact } from './facts.js'

export interface RunningOperation extends Omit<OfType<ReviewFact, 'OperationRequested'>, 'type'> {
  /** The `seq` of the fact that began it. */
  readonly seq: number
  readonly cancelled: boolean
  /** The merge or push that is about to change a branch. Until then, it reads the worktree. */
  readonly prepared: Prepared | null
}

export interface ReviewState
  extends WorkflowsState, Pick<TaskSummary, 'merged' | 'pushed' | 'unmerged' | 'unpushed'> {
  readonly operation: RunningOperation | null
  /** The merges since `base`. The next merge takes what they contained as common ground. */
  readonly merges: readonly MergePrepared[]
  /** The conflicts that an agent was last given, and the files as the merge left them. */
  readonly conflicts: {
    readonly files: readonly string[]
    readonly snapshot: string
    /** Whether the task has been completed since. */
    readonly completed: boolean
  } | null
}

export const initialReview = {
  operation: null,
  merges: [],
  conflicts: null,
  merged: null,
  pushed: null,
  unmerged: false,
  unpushed: false,
} satisfies Partial<ReviewState>

const updateOperation = (
  { operation }: ReviewState,
  change: Partial<RunningOperation>,
): Partial<ReviewState> => ({ operation: operation && { ...operation, ...change } })

/** In format 1 a merge began with `MergePrepared` and ended with `MergeEnded`. It has `seq` 0 here. */
const formatOneMerge = ({ branch }: MergePrepared): RunningOperation => ({
  operation: {
    type: 'merge',
    message: '',
    into: branch,
    from: null,
    anyway: false,
    expectTree: null,
  },
  request: null,
  seq: 0,
  cancelled: false,
  prepared: null,
})

export const isFromFormatOne = ({ seq }: RunningOperation): boolean => seq === 0

/** The pushed branch and any operation stay with the task that was copied. Its merges may not be in this repository. */
const asCopy = ({ merged, unmerged }: ReviewState): Partial<ReviewState> => ({
  operation: null,
  pushed: null,
  unpushed: false,
  unmerged: unmerged || merged !== null,
})

export const reviewReducers: Reducers<ReviewState, ReviewFact, TaskFact | HandoffFact> = {
  OperationRequested: (_, { operation, request }, { seq }) => ({
    operation: { operation, request, seq, cancelled: false, prepared: null },
  }),
  OperationCancelled: (task) => updateOperation(task, { cancelled: true }),
  OperationEnded: () => ({ operation: null }),

  MergePrepared: ({ operation }, fact) => ({
    operation: { ...(operation ?? formatOneMerge(fact)), prepared: fact },
    snapshot: fact.snapshot,
  }),

  MergeEnded: ({ operation, merges }, { branch, commit, error }, { at }) => ({
    operation: operation && !isFromFormatOne(operation) ? { ...operation, prepared: null } : null,
    ...(error === null && {
      merges:
        operation?.prepared?.type === 'MergePrepared' ? [...merges, operation.prepared] : merges,
      conflicts: null,
      unmerged: false,
      merged: { branch, commit, at },
    }),
  }),

  BaseBroughtIn: ({ base }, { commit, snapshot, conflicts: files, inProgress }) => ({
    ...(!inProgress && { base: base && { ...base, commit }, merges: [] }),
    snapshot,
    checkedSnapshot: snapshot,
    conflicts: files.length > 0 ? { files, snapshot, completed: false } : null,
  }),

  TaskSettled: ({ conflicts }, { status }) =>
    conflicts && status.type === 'completed'
      ? { conflicts: { ...conflicts, completed: true } }
      : {},

  // Until git is asked, a turn that has changed files counts as work that is nowhere else.
  TurnEnded: ({ pushed }, { changed }) =>
    changed?.count ? { unmerged: true, unpushed: pushed !== null } : {},

  StandingNoted: (_, { unmerged, unpushed }) => ({ unmerged, unpushed }),

  PushPrepared: (task, fact) => updateOperation(task, { prepared: fact }),

  PushFailed: noChange,

  Pushed: ({ pushed }, { remote, commit, pullRequest }) => ({
    pushed: { remote, commit, pullRequest: pullRequest ?? pushed?.pullRequest ?? null },
    unpushed: false,
  }),

  Forked: (task) => ({ ...asCopy(task), merged: null }),
  Imported: asCopy,
}

export interface RunOperation extends Effect {
  readonly type: 'RunOperation'
  readonly running: RunningOperation
}

export const dueOperations = ({ operation: running }: ReviewState): readonly RunOperation[] => {
  if (!running) return []
  const { seq, cancelled } = running
  return [{ type: 'RunOperation', id: `operation:${seq}`, mustStop: cancelled, running }]
}

/** No turn or workflow may begin while an operation is reading or removing the worktree. */
export const worktreeIsReserved = ({ operation }: ReviewState): boolean =>
  operation !== null && operation.prepared === null
