import { addUsage, byteLength } from '@baton/shared/internal'
import { oldestFirst, push, pushAll } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { cancelledIf } from '../tasks/state.js'
import { latestSnapshot, setDiffSize, setSnapshot } from '../worktrees/state.js'
import type { HandoffFact, HandoffOpened, TurnQueued } from './facts.js'
import {
  latestPrompt,
  newHandoff,
  withEndedTurn,
  withIntent,
  withQueuedTurn,
  withRecord,
  withStartedTurn,
} from './handoff.js'
import { saidIn } from './last-said.js'
import { continuedHandoff, findOpenHandoff, openHandoffsAndNodes, talksToUser } from './queries.js'
import { movedCopy, withoutSession } from './sessions.js'
import { noHandEdits, type Handoff, type HandoffsState } from './state.js'
import { mayBeCommand, requeue, steerFor, typedIn, typedTextsOf, untyped } from './user-messages.js'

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

const opened = (task: HandoffsState, fact: HandoffOpened, depth: number): Handoff => {
  const { news, instructions, continues, delivered } = fact
  const own = fact.typed ? [fact.briefed ? task.description : news] : []
  const typed = [...own, ...typedTextsOf(task.queuedMessages.slice(0, delivered))]
  return {
    ...newHandoff(fact, depth, continuedHandoff(task, continues)),
    choice: task.choice,
    expandable: typedIn(task, news, typed, continues === null ? instructions + news : news),
  }
}

const queued = (task: HandoffsState, before: Handoff, fact: TurnQueued, entry: Entry): Handoff => {
  const { delivered, steered, news } = fact
  const messages = [...before.steers.slice(0, steered), ...task.queuedMessages.slice(0, delivered)]
  const expandable = typedIn(task, news, typedTextsOf(messages))
  return { ...withQueuedTurn(before, fact, entry), expandable }
}

/** A turn begins with the messages in its inbox that an earlier turn did not take. */
const withSteersOffered = (task: HandoffsState, handoff: Handoff | null): Patch => {
  if (handoff?.stage.type !== 'running' || handoff.steers.length === 0) return {}
  const offers = handoff.steers.flatMap((it) =>
    mayBeCommand(it) ? [] : steerFor(task, handoff, it),
  )
  const stage = { ...handoff.stage, inbox: pushAll(null, offers) }
  return { openHandoffs: replaceHandoff(task, { ...handoff, stage }) }
}

/** A program's own conversation belongs to the task that was copied. */
const inCopy = (task: HandoffsState, change: (handoff: Handoff) => Handoff): Patch => {
  const { openHandoffs, closedHandoffs, rewoundTo } = task
  const conversation = rewoundTo?.conversation ? change(rewoundTo.conversation) : null
  return {
    openHandoffs: openHandoffs.map(change),
    closedHandoffs: pushAll(null, oldestFirst(closedHandoffs).map(change)),
    rewoundTo: rewoundTo && { conversation },
  }
}

/** A file from elsewhere has no say in which of its texts a person typed. */
const fromExport = (task: HandoffsState): Patch => ({
  ...inCopy(task, (handoff) => ({
    ...withoutSession(handoff),
    expandable: { typed: [], images: [] },
    steers: handoff.steers.map(untyped),
  })),
  queuedMessages: task.queuedMessages.map(untyped),
})

export const handoffReducers: Reducers<HandoffsState, HandoffFact, TaskFact> = {
  AgentChosen: (task, { role, agent }) => ({
    mainAgent: { role, agent },
    defaultAgent: role === 'lead' ? agent.name : task.defaultAgent,
    deliversMessages: true,
  }),

  HandoffOpened: (task, fact) => {
    const parent = findOpenHandoff(task, fact.parentIndex)
    const handoff = opened(task, fact, (parent?.depth ?? -1) + 1)
    // This uses up the caller's first `handoff` call. After a takeover, that has been done already.
    const others =
      parent && fact.triedAgents.length === 0
        ? replaceHandoff(task, { ...parent, intents: parent.intents.slice(1) })
        : task.openHandoffs
    return {
      ...promptSent(task, handoff, fact.delivered),
      openHandoffs: [...others, handoff],
      handoffCount: fact.handoffIndex + 1,
      handoffsUsed: task.handoffsUsed + Number(!fact.inTerminal),
      rewoundTo: talksToUser(fact.role) ? null : task.rewoundTo,
    }
  },

  TurnQueued: (task, fact, entry) => {
    const before = findOpenHandoff(task, fact.handoffIndex)
    if (!before) return {}
    const handoff = queued(task, before, fact, entry)
    const openHandoffs = replaceHandoff(task, handoff)
    return { openHandoffs, ...promptSent(task, handoff, fact.delivered) }
  },

  PlacementNoted: onHandoff((handoff, { detail }) => ({
    ...handoff,
    stage: { type: 'queued', whyNoWorker: detail },
  })),

  TurnStarted: onHandoff(withStartedTurn, (task, { snapshot, notice }, { worktree, index }) => ({
    ...setSnapshot(task, worktree, snapshot),
    ...withSteersOffered(task, findOpenHandoff(task, index)),
    ...(notice && { untoldEdits: noHandEdits }),
    worktreeFreed: false,
  })),

  SessionNoted: onHandoff((handoff, { session }) => ({
    ...handoff,
    session,
    sessionOn: handoff.record.ranOn,
    forkAt: null,
    hasMoved: false,
  })),

  ModelNoted: onHandoff((handoff, { model, effort }) => withRecord(handoff, { model, effort })),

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

  StopRequested: onHandoff((handoff, { reason }) => ({
    ...handoff,
    stopReason: reason,
    requestUnsent: handoff.stage.type === 'queued',
  })),

  TurnEnded: onHandoff(
    withEndedTurn,
    (task, { ending, usage, output, snapshot, diffSize }, before, { at }) => ({
      // A crash is noticed only at the next start, so how long that turn ran is unknown.
      ...(ending.type !== 'crashed' && addTimeWorked(task, before, at)),
      ...setSnapshot(task, before.worktree, snapshot),
      ...setDiffSize(before.worktree, { snapshot, diffSize }),
      ...(before.worktree === null && snapshot === null && { checkedSnapshot: null }),
      worktreeFreed: false,
      lastSaid: saidIn(output, before.intents) ?? task.lastSaid,
      usage: addUsage(task.usage, usage),
      costIncomplete: task.costIncomplete || usage.costUsd === null,
      recordedBytes: task.recordedBytes + byteLength(output),
    }),
  ),

  QuestionsAsked: onHandoff((handoff, { questionId, questions }, { seq }) => ({
    ...handoff,
    askedSeq: seq,
    intents: [],
    stage: { type: 'asking', questionId, questions, options: [] },
  })),

  HandoffPaused: onHandoff((handoff, { reason, detail, until }) => ({
    ...handoff,
    crashes: 0,
    stage: { type: 'paused', reason, detail, until },
  })),

  HandoffClosed: (task, { handoffIndex, outcome, error, replaced, interrupted }, { at }) => {
    const handoff = findOpenHandoff(task, handoffIndex)
    if (!handoff) return {}
    const { before } = handoff.record.snapshots
    const snapshots = { before, after: before && latestSnapshot(task, handoff.worktree) }
    const ending = { outcome, error, interrupted, completedAt: at, snapshots }
    const closed = withRecord({ ...handoff, steers: [] }, ending)
    const caller = replaced ? null : findOpenHandoff(task, closed.record.parentIndex)
    const all = caller
      ? replaceHandoff(task, { ...caller, results: [...caller.results, closed.record] })
      : task.openHandoffs
    return {
      openHandoffs: all.filter(({ index }) => index !== handoffIndex),
      closedHandoffs: push(task.closedHandoffs, closed),
      queuedMessages: requeue(task, handoff.steers),
    }
  },

  TaskSettled: ({ openHandoffs }) => ({
    deliversMessages: false,
    openHandoffs: openHandoffs.map((handoff) => ({ ...handoff, abandoned: true })),
  }),

  Forked: (task, { imported }) => (imported ? fromExport(task) : inCopy(task, movedCopy)),

  Imported: (task, _, { at }) => {
    const cancelled = openHandoffsAndNodes(task).map((handoff) =>
      withRecord({ ...handoff, steers: [] }, { outcome: 'cancelled', completedAt: at }),
    )
    const closedHandoffs = pushAll(task.closedHandoffs, cancelled)
    const queuedMessages = requeue(
      task,
      task.openHandoffs.flatMap(({ steers }) => steers),
    )
    return {
      ...cancelledIf(task.openHandoffs.length > 0),
      ...fromExport({ ...task, openHandoffs: [], closedHandoffs, queuedMessages }),
      openNodes: [],
      deliversMessages: false,
    }
  },
}
