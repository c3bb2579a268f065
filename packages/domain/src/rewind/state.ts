// A rewind takes a task's files and conversation back to before a handoff. The record only grows.
import type { Status } from '@baton/shared'
import { hasEnded, laneOf, waiting } from '@baton/shared/internal'
import type { HandoffFact } from '../handoffs/facts.js'
import { conversationOf } from '../handoffs/queries.js'
import { movedCopy, withoutSession } from '../handoffs/sessions.js'
import type { Handoff } from '../handoffs/state.js'
import { oldestFirst, push, pushAll, type Stack } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { setDiffSize, setSnapshot } from '../worktrees/state.js'
import type { RewindFact } from './facts.js'
import { findOpening, goTo, momentNow, openingOf } from './moments.js'
import type { Moment, MomentsState } from './moments.js'

interface PastRewind {
  readonly handoffIndex: number | null
  readonly prompt: string
  readonly kept: string
  readonly before: Moment
}

export interface RewindState extends MomentsState {
  /** The rewinds that can be undone, latest first. */
  readonly rewinds: Stack<PastRewind>
  /** The `seq` of the latest `Rewound`. */
  readonly rewoundAt: number
}

export const initialRewind = {
  openings: null,
  rewoundHandoffs: new Set<number>(),
  rewinds: null,
  rewoundAt: 0,
} satisfies Partial<RewindState>

type Patch = Partial<RewindState>

/** Whether a handoff has been opened since that rewind. */
export const hasGoneOn = (task: RewindState, { before }: PastRewind): boolean =>
  task.handoffCount > before.handoffCount

/** Whether the task still waits where a rewind to that handoff left it. */
export const isRewoundTo = (task: RewindState, handoffIndex: number): boolean =>
  task.status.type === 'waiting' &&
  task.status.reason === 'rewound' &&
  task.rewinds?.top.handoffIndex === handoffIndex &&
  !hasGoneOn(task, task.rewinds.top)

const statusToReturnTo = ({ status }: RewindState): Status =>
  hasEnded(status) || laneOf(status) === 'ready'
    ? status
    : waiting('stopped', 'The work was stopped for a rewind. Send a message to go on.')

/** The moment that an undo goes back to. Its conversation stands still until then, so it needs no copy. */
const momentLeft = (task: RewindState): Moment =>
  momentNow(task, {
    rewoundTo: { conversation: conversationOf(task, task.mainAgent?.role ?? 'lead') },
    statusAtRest: statusToReturnTo(task),
  })

const rewound = (task: RewindState, handoffIndex: number, kept: string): Patch => {
  const opening = findOpening(task, handoffIndex)
  if (!opening) return {}
  const { prompt, workflow: runThen } = opening
  // A run that began later is rewound as a whole, and has no say in who gets the next message.
  const { isFollowed = true, warning = null } =
    runThen && runThen.seq === task.workflow?.seq ? runThen : {}
  const detail = `The files and the conversation are as they were before handoff ${handoffIndex}.`
  return {
    ...goTo(task, opening),
    rewinds: push(task.rewinds, { handoffIndex, prompt, kept, before: momentLeft(task) }),
    statusAtRest: waiting('rewound', detail),
    // A run's journal cannot go back, so one agent takes over from here.
    workflow: task.workflow && { ...task.workflow, stage: 'over', isFollowed, warning },
  }
}

const undone = (task: RewindState, kept: string): Patch => {
  if (!task.rewinds) return {}
  const { top, rest } = task.rewinds
  const { workflow } = task
  // Work that was done after the rewind is left in its turn, so this can be undone too.
  const undo = { handoffIndex: null, prompt: '', kept, before: momentLeft(task) }
  // Only the latest run can be resumed.
  const isSameRun = workflow?.seq === top.before.workflow?.seq
  return {
    ...goTo(task, top.before),
    rewinds: hasGoneOn(task, top) ? push(rest, undo) : rest,
    workflow: isSameRun
      ? top.before.workflow
      : workflow && { ...workflow, stage: 'over', isFollowed: true },
  }
}

/** The conversations of those moments belong to the task that was copied. */
const inCopy = (task: RewindState, change: (handoff: Handoff) => Handoff): Patch => {
  const openings = oldestFirst(task.openings).map((opening) => {
    const conversation = opening.fields.rewoundTo?.conversation
    const rewoundTo = { conversation: conversation ? change(conversation) : null }
    return { ...opening, fields: { ...opening.fields, rewoundTo } }
  })
  return { rewinds: null, openings: pushAll(null, openings) }
}

/** These run before every other feature's, because a moment is the state before a fact. */
export const rewindReducers: Reducers<
  RewindState,
  RewindFact,
  HandoffFact | TaskFact | WorkflowFact
> = {
  HandoffOpened: (task, fact) => ({
    openings: push(task.openings, openingOf(task, fact)),
    isBriefRewound: task.isBriefRewound && !fact.briefed,
  }),

  // Edits by hand are found just before the first turn, and belong to the files that it began with.
  TurnStarted: ({ openings, untoldEdits }, { handoffIndex, attempt }) => {
    if (attempt > 1 || openings?.top.handoffCount !== handoffIndex) return {}
    const { top, rest } = openings
    return { openings: push(rest, { ...top, fields: { ...top.fields, untoldEdits } }) }
  },

  WorkflowStarted: (task, { briefed }) => ({ isBriefRewound: task.isBriefRewound && !briefed }),

  Rewound: (task, { handoffIndex, kept, snapshot, diffSize }, { seq }) => ({
    ...(handoffIndex === null ? undone(task, kept) : rewound(task, handoffIndex, kept)),
    ...setSnapshot(task, null, snapshot),
    ...setDiffSize(null, { snapshot, diffSize }),
    rewoundAt: seq,
    worktreeFreed: false,
  }),

  Forked: (task, { imported }) => inCopy(task, imported ? withoutSession : movedCopy),
  Imported: (task) => inCopy(task, withoutSession),
}
