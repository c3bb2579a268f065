import { addUsage, byteLength } from '@baton/shared/internal'
import { oldestFirst, push, pushAll, type Stack } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { cancelledIf } from '../tasks/state.js'
import { latestSnapshot, setSnapshot } from '../worktrees/state.js'
import type { HandoffFact } from './facts.js'
import {
  latestPrompt,
  newHandoff,
  withEndedTurn,
  withIntent,
  withQueuedTurn,
  withRecord,
  withStartedTurn,
} from './handoff.js'
import { findHandoff, findOpenHandoff, openHandoffsAndNodes } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'

export type Patch = Partial<HandoffsState>

export const replaceHandoff = (task: HandoffsState, next: Handoff): readonly Handoff[] =>
  task.openHandoffs.map((handoff) => (handoff.index === next.index ? next : handoff))

/** A reducer for a fact about an open handoff. It gives the new handoff, and what else changes. */
export const onHandoff =
  <State extends HandoffsState, Fact extends { readonly handoffIndex: number }>(
    reduce: (handoff: Handoff, fact: Fact, entry: Entry) => Handoff,
    alsoChange?: (task: State, fact: Fact, before: Handoff, entry: Entry) => Partial<State>,
  ) =>
  (task: State, fact: Fact, entry: Entry): Patch => {
    const before = findOpenHandoff(task, fact.handoffIndex)
    if (!before) return {}
    const openHandoffs = replaceHandoff(task, reduce(before, fact, entry))
    return { openHandoffs, ...alsoChange?.({ ...task, openHandoffs }, fact, before, entry) }
  }

/** Adds the time for which a handoff's clock has been running to the task's total. */
export const addTimeWorked = (task: HandoffsState, { stage }: Handoff, at: string): Patch =>
  stage.type === 'running' && stage.since !== null
    ? { workedMs: task.workedMs + Math.max(0, Date.parse(at) - Date.parse(stage.since)) }
    : {}

const promptSent = (task: HandoffsState, handoff: Handoff | null, delivered: number): Patch => ({
  queuedMessages: task.queuedMessages.slice(delivered),
  recordedBytes: task.recordedBytes + byteLength(handoff ? latestPrompt(handoff) : ''),
})

/** A program's own conversation belongs to the task that was copied, so the copy retells it. */
const withoutSession = (handoff: Handoff): Handoff => ({ ...handoff, session: null, claim: null })

const allWithoutSessions = (handoffs: readonly Handoff[]): Stack<Handoff> =>
  pushAll(null, handoffs.map(withoutSession))

export const handoffReducers: Reducers<HandoffsState, HandoffFact, TaskFact> = {
  AgentChosen: (task, { role, agent }) => ({
    mainAgent: { role, agent },
    defaultAgent: role === 'lead' ? agent.name : task.defaultAgent,
    deliversMessages: true,
  }),

  HandoffOpened: (task, fact) => {
    const parent = findOpenHandoff(task, fact.parentIndex)
    const handoff = newHandoff(fact, (parent?.depth ?? -1) + 1, findHandoff(task, fact.continues))
    // This uses up the caller's first `handoff` call. After a takeover, that has been done already.
    const others =
      parent && fact.triedAgents.length === 0
        ? replaceHandoff(task, { ...parent, intents: parent.intents.slice(1) })
        : task.openHandoffs
    return {
      ...promptSent(task, handoff, fact.delivered),
      openHandoffs: [...others, handoff],
      handoffCount: fact.handoffIndex + 1,
      handoffsUsed: task.handoffsUsed + 1,
    }
  },

  TurnQueued: onHandoff(withQueuedTurn, (task, { handoffIndex, delivered }) =>
    promptSent(task, findOpenHandoff(task, handoffIndex), delivered),
  ),

  PlacementNoted: onHandoff((handoff, { detail }) => ({
    ...handoff,
    stage: { type: 'queued', whyNoWorker: detail },
  })),

  TurnStarted: onHandoff(withStartedTurn, (task, { snapshot }, { worktree }) => ({
    ...setSnapshot(task, worktree, snapshot),
    worktreeFreed: false,
  })),

  SessionNoted: onHandoff((handoff, { session }) => ({
    ...handoff,
    session,
    sessionOn: handoff.record.ranOn,
  })),

  UsageNoted: onHandoff((handoff, { usage }) =>
    handoff.stage.type === 'running' ? { ...handoff, stage: { ...handoff.stage, usage } } : handoff,
  ),

  SilenceNoted: onHandoff((handoff, { since }) => withRecord(handoff, { silentSince: since })),

  IntentRecorded: onHandoff(
    (handoff, { intent }, { at }) => withIntent(handoff, intent, at),
    // The prompt of a `handoff` call is counted when it is sent.
    ({ recordedBytes }, { intent }) =>
      intent.type === 'handoff'
        ? {}
        : { recordedBytes: recordedBytes + byteLength(JSON.stringify(intent)) },
  ),

  StopRequested: onHandoff((handoff, { reason }) => ({ ...handoff, stopReason: reason })),

  TurnEnded: onHandoff(
    withEndedTurn,
    (task, { ending, usage, output, snapshot }, before, { at }) => ({
      // A crash is noticed only at the next start, so how long that turn ran is unknown.
      ...(ending.type !== 'crashed' && addTimeWorked(task, before, at)),
      ...setSnapshot(task, before.worktree, snapshot),
      worktreeFreed: false,
      usage: addUsage(task.usage, usage),
      costIncomplete: task.costIncomplete || usage.costUsd === null,
      recordedBytes: task.recordedBytes + byteLength(output),
    }),
  ),

  QuestionsAsked: onHandoff((handoff, { questionId, questions }) => ({
    ...handoff,
    intents: [],
    stage: { type: 'asking', questionId, questions },
  })),

  HandoffPaused: onHandoff((handoff, { reason, detail, until }) => ({
    ...handoff,
    crashes: 0,
    stage: { type: 'paused', reason, detail, until },
  })),

  HandoffClosed: (task, { handoffIndex, outcome, error, replaced }, { at }) => {
    const handoff = findOpenHandoff(task, handoffIndex)
    if (!handoff) return {}
    const { before } = handoff.record.snapshots
    const snapshots = { before, after: before && latestSnapshot(task, handoff.worktree) }
    const closed = withRecord(handoff, { outcome, error, completedAt: at, snapshots })
    const caller = replaced ? null : findOpenHandoff(task, closed.record.parentIndex)
    const all = caller
      ? replaceHandoff(task, { ...caller, results: [...caller.results, closed.record] })
      : task.openHandoffs
    return {
      openHandoffs: all.filter(({ index }) => index !== handoffIndex),
      closedHandoffs: push(task.closedHandoffs, closed),
    }
  },

  TaskSettled: ({ openHandoffs }) => ({
    deliversMessages: false,
    openHandoffs: openHandoffs.map((handoff) => ({ ...handoff, abandoned: true })),
  }),

  Forked: ({ openHandoffs, closedHandoffs }) => ({
    openHandoffs: openHandoffs.map(withoutSession),
    closedHandoffs: allWithoutSessions(oldestFirst(closedHandoffs)),
  }),

  Imported: (task, _, { at }) => ({
    ...cancelledIf(task.openHandoffs.length > 0),
    openHandoffs: [],
    openNodes: [],
    deliversMessages: false,
    closedHandoffs: allWithoutSessions([
      ...oldestFirst(task.closedHandoffs),
      ...openHandoffsAndNodes(task).map((handoff) =>
        withRecord(handoff, { outcome: 'cancelled', completedAt: at }),
      ),
    ]),
  }),
}
