// A merge queue has no log of its own: it is the tasks that are `queued` for one branch, in the order
// in which they joined. Each lands by moving the branch from its commit's parent, and from nowhere
// else. So a wrong idea of the order can waste a check, and cannot land what was not checked.
import type { ChatFact } from '../chat/facts.js'
import type { ChecksState } from '../checks/checks.js'
import type { HandoffFact } from '../handoffs/facts.js'
import type { Operation, ReviewFact } from '../review/facts.js'
import type { RewindFact } from '../rewind/facts.js'
import type { OfType } from '../stream/facts.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { TerminalFact } from '../terminal/terminal.js'
import type { WorkflowFact } from '../workflows/facts.js'
import type { LandingFact, LandOptions, Place, Setback } from './facts.js'

/** The task's work on top of one parent. */
export interface Attempt {
  /** The `seq` of the fact that began it. */
  readonly seq: number
  readonly commit: string | null
  readonly passed: { readonly command: string | null } | null
  readonly setback: Setback | null
  readonly isBaseGreen: boolean
  readonly hold: Omit<OfType<LandingFact, 'LandingHeld'>, 'type'> | null
  /** How often git has failed to move the branch. */
  readonly failedMoves: number
}

export interface TaskLanding {
  readonly stage: 'planned' | 'queued' | 'repairing' | 'landed' | 'failed'
  readonly options: LandOptions
  /** Null until it first joins the queue. */
  readonly entry: Readonly<Record<'branch' | 'snapshot' | 'at', string> & { seq: number }> | null
  readonly place: Place | null
  readonly attempt: Attempt
  readonly repairs: number
  /** How it ended, or what is being repaired. */
  readonly detail: string | null
  readonly commit: string | null
  /** Why it must leave the queue, once no branch is being moved. */
  readonly reasonToLeave: string | null
}

export interface LandingState extends ChecksState {
  readonly landing: TaskLanding | null
}

type Patch = Partial<LandingState>

const newAttempt = (seq: number): Attempt => ({
  seq,
  commit: null,
  passed: null,
  setback: null,
  isBaseGreen: false,
  hold: null,
  failedMoves: 0,
})

const planned = (options: LandOptions, seq: number): TaskLanding => ({
  stage: 'planned',
  options,
  entry: null,
  place: null,
  attempt: newAttempt(seq),
  repairs: 0,
  detail: null,
  commit: null,
  reasonToLeave: null,
})

const change = ({ landing }: LandingState, fields: Partial<TaskLanding>): Patch => ({
  landing: landing && { ...landing, ...fields },
})

const changeAttempt = (task: LandingState, fields: Partial<Attempt>): Patch =>
  task.landing ? change(task, { attempt: { ...task.landing.attempt, ...fields } }) : {}

export const isOver = ({ stage }: TaskLanding): boolean => stage === 'landed' || stage === 'failed'

/** A landing in one of these stages has to leave. One that is over no longer describes the task. */
const overtaken = (
  task: LandingState,
  stages: readonly TaskLanding['stage'][],
  reasonToLeave: string,
): Patch => {
  const { landing } = task
  if (!landing || isOver(landing)) return { landing: null }
  return stages.includes(landing.stage) ? change(task, { reasonToLeave }) : {}
}

const workGoesOn = (task: LandingState): Patch =>
  overtaken(task, ['queued'], 'Work on the task has gone on.')

const reasonsByOperation: Partial<Record<Operation['type'], string>> = {
  merge: 'It is being merged without the queue.',
  resolve: 'An agent is to resolve its conflicts.',
  update: 'Its files are being updated.',
  free: 'Its worktree is being removed.',
}

/** A fault that came while it was tried on others' work may be theirs, or may have passed. */
const needsNewAttempt = ({ place, attempt }: TaskLanding, next: Place): boolean =>
  !place ||
  place.parent !== next.parent ||
  (place.turn === 'later') !== (next.turn === 'later') ||
  (place.turn === 'behind' && next.turn === 'next' && attempt.setback?.cause === 'other')

type Imported =
  TaskFact | HandoffFact | WorkflowFact | ReviewFact | ChatFact | RewindFact | TerminalFact

export const landingReducers: Reducers<LandingState, LandingFact, Imported> = {
  LandingPlanned: (_, { options }, { seq }) => ({ landing: planned(options, seq) }),

  LandingQueued: ({ landing }, { options, branch, snapshot }, { seq, at }) => ({
    wantsCheck: false,
    landing: {
      ...planned(options, seq),
      stage: 'queued',
      entry: { branch, snapshot, at, seq },
      repairs: landing?.stage === 'repairing' ? landing.repairs : 0,
    },
  }),

  QueueMoved: (task, { place }, { seq }) =>
    task.landing && needsNewAttempt(task.landing, place)
      ? change(task, { place, attempt: newAttempt(seq) })
      : change(task, { place }),

  LandingPrepared: (task, { commit }) => changeAttempt(task, { commit }),
  LandingPassed: (task, { command }) => changeAttempt(task, { passed: { command } }),
  LandingCheckChanged: (task, _, { seq }) => changeAttempt(task, { seq, passed: null, hold: null }),
  LandingSetBack: (task, { setback }) => changeAttempt(task, { setback }),
  BaseFoundGreen: (task) => changeAttempt(task, { isBaseGreen: true }),
  LandingHeld: (task, { reason, detail }) => changeAttempt(task, { hold: { reason, detail } }),

  RepairBegun: (task, { detail }) =>
    change(task, { stage: 'repairing', detail, repairs: (task.landing?.repairs ?? 0) + 1 }),

  LandingEnded: (task, { outcome, detail, commit }) =>
    outcome === 'left'
      ? { landing: null }
      : {
          ...change(task, { stage: outcome, detail, commit, reasonToLeave: null }),
          unmerged: task.unmerged && outcome !== 'landed',
        },

  MergeEnded: (task, { error }) =>
    error !== null && task.operation?.operation.type === 'land'
      ? changeAttempt(task, { failedMoves: (task.landing?.attempt.failedMoves ?? 0) + 1 })
      : {},

  OperationRequested: (task, { operation: { type } }) => {
    const reason = reasonsByOperation[type]
    return reason && task.landing?.stage !== 'landed' ? overtaken(task, ['queued'], reason) : {}
  },

  MessageSent: (task, { automatic }) =>
    automatic ? {} : overtaken(task, ['queued', 'repairing'], 'It got a new message.'),

  TaskSettled: (task, { status }) => {
    if (task.landing?.stage === 'landed') return {}
    return status.type === 'cancelled'
      ? overtaken(task, ['planned', 'queued', 'repairing'], 'The task was cancelled.')
      : overtaken(task, ['queued'], 'The task was marked as done.')
  },

  HandoffOpened: workGoesOn,
  WorkflowStarted: workGoesOn,
  WorkflowResumed: workGoesOn,
  TerminalAttached: (task) =>
    overtaken(task, ['queued', 'repairing'], 'Its conversation was opened in a terminal.'),
  Rewound: (task) => overtaken(task, ['planned', 'queued', 'repairing'], 'The task was rewound.'),
  Forked: () => ({ landing: null }),
  Imported: () => ({ landing: null }),
}
