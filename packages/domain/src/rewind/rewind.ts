// Takes a task's files and conversation back to before a handoff. The record only grows.
import type { Status } from '@baton/shared'
import {
  CommitId,
  Count,
  hasEnded,
  laneOf,
  nullable,
  plural,
  waiting,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { ADOPTED } from '../handoffs/checks.js'
import { handoffsWithTurn } from '../handoffs/effects.js'
import type { HandoffFact, HandoffOpened } from '../handoffs/facts.js'
import { asCopy, movedCopy, withoutSession, withRecord } from '../handoffs/handoff.js'
import { handoffClosed } from '../handoffs/next-turn.js'
import { paragraphs } from '../handoffs/prompts.js'
import { conversationOf, findHandoff, talksToUser } from '../handoffs/queries.js'
import { noHandEdits, type Handoff } from '../handoffs/state.js'
import { textsOf } from '../handoffs/user-messages.js'
import type { ReviewState } from '../review/state.js'
import { defineFact, type FactsOf } from '../stream/facts.js'
import { checked, noObstacle, refuse, type Decision, type Refusal } from '../stream/refusal.js'
import { findNewest, oldestFirst, push, pushAll, type Stack } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { liveRun } from '../workflows/state.js'
import { setSnapshot } from '../worktrees/state.js'

const NO_REWIND = 'There is no rewind to undo.'

export const rewindFacts = {
  /** A null `handoffIndex` undoes the latest rewind. `kept` has the files that `snapshot` replaces. */
  Rewound: defineFact(
    { handoffIndex: nullable(Count), snapshot: CommitId, kept: CommitId },
    {
      snapshot: ({ snapshot }) => snapshot,
      commit: ({ kept }) => kept,
      history: ({ handoffIndex, kept }) => [
        handoffIndex === null ? 'rewind_undone' : 'rewound',
        { handoffIndex, commit: kept },
      ],
    },
  ),
}

export type RewindFact = FactsOf<typeof rewindFacts>

type Restored = 'mainAgent' | 'plan' | 'answers' | 'conflicts' | 'workflow' | 'statusAtRest'

/** A point that the task can go back to. */
interface Moment {
  readonly handoffCount: number
  /** The handoffs that were rewound then. */
  readonly rewound: ReadonlySet<number>
  readonly fields: Pick<ReviewState, Restored | 'rewoundTo'>
}

interface Opening extends Moment {
  /** The handoff's prompt without Baton's own additions. */
  readonly prompt: string
  readonly snapshot: string | null
}

interface PastRewind {
  readonly handoffIndex: number | null
  readonly prompt: string
  readonly kept: string
  readonly before: Moment
}

export interface RewindState extends ReviewState {
  /** The moment before each handoff. */
  readonly openings: Stack<Opening>
  readonly rewoundHandoffs: ReadonlySet<number>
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

const momentNow = (task: RewindState, changes: Partial<Moment['fields']>): Moment => {
  const { mainAgent, plan, answers, conflicts, workflow, statusAtRest, rewoundTo } = task
  const fields = { mainAgent, plan, answers, conflicts, workflow, statusAtRest, rewoundTo }
  const { handoffCount, rewoundHandoffs: rewound } = task
  return { handoffCount, rewound, fields: { ...fields, ...changes } }
}

const presentConversation = (task: RewindState): Handoff | null =>
  conversationOf(task, task.mainAgent?.role ?? 'lead')

/** The program goes on with its conversation after this moment, so a return needs a copy up to here. */
const openingOf = (task: RewindState, fact: HandoffOpened): Opening => {
  const isAfresh = talksToUser(fact.role) && fact.continues === null
  const earlier = isAfresh ? null : presentConversation(task)
  // A caller is between two turns here, and its last one did finish.
  const whole = earlier && withRecord(earlier, { outcome: earlier.record.outcome ?? 'finished' })
  const rewoundTo = { conversation: whole && asCopy(whole), dropsBrief: fact.briefed }
  const messages = textsOf(task.queuedMessages.slice(0, fact.delivered))
  const own = fact.briefed ? paragraphs(...new Set([task.description, ...messages])) : fact.news
  const isReply = talksToUser(fact.role) && !fact.briefed && messages.length > 0
  const prompt = isReply ? paragraphs(...messages) : own
  return { ...momentNow(task, { rewoundTo }), prompt, snapshot: task.snapshot }
}

const findOpening = (task: RewindState, handoffIndex: number): Opening | null =>
  findNewest(task.openings, ({ handoffCount }) => handoffCount === handoffIndex)

const goTo = (task: RewindState, moment: Moment): Partial<RewindState> => {
  const isRewound = ({ index }: Handoff): boolean =>
    index >= moment.handoffCount || moment.rewound.has(index)
  const all = oldestFirst(task.closedHandoffs)
  return {
    ...moment.fields,
    rewoundHandoffs: new Set(all.filter(isRewound).map(({ index }) => index)),
    closedHandoffs: pushAll(
      null,
      all.map((it) => withRecord(it, { rewound: isRewound(it) })),
    ),
    deliversMessages: false,
    untoldEdits: noHandEdits,
  }
}

const statusToReturnTo = ({ status }: RewindState): Status =>
  hasEnded(status) || laneOf(status) === 'ready'
    ? status
    : waiting('stopped', 'The work was stopped for a rewind. Send a message to go on.')

const withRewind = (
  task: RewindState,
  { handoffIndex, kept }: RewindFact,
): Partial<RewindState> => {
  const rewoundTo = task.rewoundTo ?? { conversation: presentConversation(task), dropsBrief: false }
  const before = momentNow(task, { rewoundTo, statusAtRest: statusToReturnTo(task) })
  if (handoffIndex === null) {
    if (!task.rewinds) return {}
    const { top, rest } = task.rewinds
    // Work that was done after the rewind is left in its turn, so this can be undone too.
    const hasGoneOn = task.handoffCount > top.before.handoffCount
    const rewinds = hasGoneOn ? push(rest, { handoffIndex, prompt: '', kept, before }) : rest
    return { ...goTo(task, top.before), rewinds }
  }
  const opening = findOpening(task, handoffIndex)
  if (!opening) return {}
  const detail = `The files and the conversation are as they were before handoff ${handoffIndex}.`
  return {
    ...goTo(task, opening),
    rewinds: push(task.rewinds, { handoffIndex, prompt: opening.prompt, kept, before }),
    statusAtRest: waiting('rewound', detail),
    // A run's journal cannot go back, so the task's own agent takes over from here.
    workflow: task.workflow && { ...task.workflow, stage: 'over' },
  }
}

/** The conversations of those moments belong to the task that was copied. */
const inCopy = (task: RewindState, change: (handoff: Handoff) => Handoff): Partial<RewindState> => {
  const move = (opening: Opening): Opening => {
    const { rewoundTo } = opening.fields
    const conversation = rewoundTo?.conversation ? change(rewoundTo.conversation) : null
    const fields = { ...opening.fields, rewoundTo: rewoundTo && { ...rewoundTo, conversation } }
    return { ...opening, fields }
  }
  return { rewinds: null, openings: pushAll(null, oldestFirst(task.openings).map(move)) }
}

/** These run before every other feature's, because a moment is the state before a fact. */
export const rewindReducers: Reducers<RewindState, RewindFact, HandoffFact | TaskFact> = {
  HandoffOpened: (task, fact) => ({ openings: push(task.openings, openingOf(task, fact)) }),
  Rewound: (task, fact, { seq }) => ({
    ...withRewind(task, fact),
    ...setSnapshot(task, null, fact.snapshot),
    rewoundAt: seq,
    worktreeFreed: false,
  }),
  Forked: (task, { imported }) => inCopy(task, imported ? withoutSession : movedCopy),
  Imported: (task) => inCopy(task, withoutSession),
}

const filesBefore = (task: RewindState, handoffIndex: number): E.Either<Refusal, string | null> => {
  const handoff = findHandoff(task, handoffIndex)
  const count = `the task has ${plural(task.handoffCount, 'handoff')}, counted from 0`
  if (!handoff) return refuse('unusable', `There is no handoffIndex ${handoffIndex}: ${count}.`)
  const { agent, worktree, record } = handoff
  const opening = findOpening(task, handoffIndex)
  if (!opening)
    return refuse(
      'unusable',
      `${agent.name} ran inside an event-stream program. Rewind that program's handoff.`,
    )
  if (worktree !== null)
    return refuse(
      'unusable',
      `${agent.name} worked in a parallel worktree. Fork from it, or rewind to an earlier handoff.`,
    )
  if (record.inTerminal && !record.snapshots.before) return refuse('unusable', ADOPTED)
  // A handoff that never began has no snapshot of its own.
  return E.right(record.snapshots.before ?? opening.snapshot)
}

/** The snapshot that a rewind, or for null an undo, goes back to. Null stands for the base. */
export const rewindTarget = (
  task: RewindState,
  handoffIndex: number | null,
): E.Either<Refusal, string | null> => {
  const undone = task.rewinds ? E.right(task.rewinds.top.kept) : refuse('conflict', NO_REWIND)
  const target = handoffIndex === null ? undone : filesBefore(task, handoffIndex)
  const obstacle =
    (task.status.type === 'waiting' && task.status.reason === 'attached'
      ? task.status.detail
      : null) ??
    (liveRun(task) && 'A workflow is running. Cancel it, and then rewind.') ??
    (handoffsWithTurn(task).length > 0
      ? 'An agent is running. Interrupt it, and then rewind.'
      : null)
  return E.flatMap(target, () => checked([noObstacle(obstacle)], () => target))
}

export const rewindRules = {
  /** From the effect of a `rewind` operation, which may run again after a crash. */
  Rewind: (
    task: RewindState,
    { operationSeq, ...fact }: Omit<RewindFact, 'type'> & { operationSeq: number },
  ): Decision<RewindFact | HandoffFact> => {
    if (task.operation?.seq !== operationSeq) return refuse('conflict', 'That operation is over.')
    if (task.operation.cancelled) return refuse('cancelled', 'It was cancelled.')
    const closed = task.openHandoffs.toReversed().map((it) => handoffClosed(it, 'cancelled'))
    const rewound = { ...fact, type: 'Rewound' } as const
    return E.as(rewindTarget(task, fact.handoffIndex), [...closed, rewound])
  },
}
