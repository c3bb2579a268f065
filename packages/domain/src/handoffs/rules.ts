// What a turn may report, and what the user may ask of one.
import type { Usage } from '@baton/shared'
import { addUsage, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { limitOnTurns } from '../budgets/budgets.js'
import { noObstacle, refuse, unlessRefused, type Decision } from '../stream/refusal.js'
import type { WorktreeFact } from '../worktrees/facts.js'
import { latestSnapshot } from '../worktrees/state.js'
import { fromRunningTurn, obstacleToIntent, turnIsOver } from './checks.js'
import { handoffsWithTurn } from './effects.js'
import type { HandoffFact, TurnEnded, TurnStarted } from './facts.js'
import { handEditNotice } from './hand-edits.js'
import { stopRequested } from './next-turn.js'
import { stopNodesOf, type NodeFact } from './nodes.js'
import { isEventStream, liveHandoffs, runningHandoff, runningStages } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'
import type { Ending, Intent, TurnId } from './values.js'

type TurnFact = HandoffFact | NodeFact | WorktreeFact
type TurnDecision = Decision<TurnFact>
type TurnStart = Pick<TurnStarted, 'snapshot' | 'ranOn'>
type Used = Record<'model' | 'effort', string | null>
type Claim = Record<'worker' | 'claim', string>
export type TurnEnd = Omit<TurnEnded, 'type' | 'handoffIndex' | 'checkpoint' | 'diffSize'> &
  Partial<Pick<TurnEnded, 'checkpoint' | 'diffSize'>>

/** The end of a turn whose program left no result. */
export const endWithoutResult = <How extends Ending>(ending: How): TurnEnd & { ending: How } => ({
  ending,
  output: '',
  usage: unknownUsage,
  snapshot: null,
  changed: null,
  checkpoint: null,
})

/** The handoff of a turn that may begin now, or null. */
const dueHandoff = (task: HandoffsState, { handoffIndex, attempt }: TurnId): Handoff | null =>
  handoffsWithTurn(task).find(
    (it) => it.index === handoffIndex && it.stage.type === 'queued' && it.attempt + 1 === attempt,
  ) ?? null

const turnStarted = (
  task: HandoffsState,
  handoff: Handoff,
  start: TurnStart & Pick<TurnStarted, 'claim'>,
): TurnDecision => {
  const turn = { handoffIndex: handoff.index, attempt: handoff.attempt + 1 }
  return E.right([
    { type: 'TurnStarted', ...turn, ...start, notice: handEditNotice(task, handoff) },
  ])
}

export const endTurn = (task: HandoffsState, handoff: Handoff, end: TurnEnd): TurnFact[] => {
  const { ending, output, usage, snapshot, changed, checkpoint = null, diffSize = null } = end
  const fields = { ending, output, usage, snapshot, changed, diffSize, checkpoint }
  const ended = { type: 'TurnEnded', handoffIndex: handoff.index, ...fields } as const
  return [...stopNodesOf(task, handoff, ending), ended]
}

/** Turns that run side by side share the budget, so all of them stop when their sum reaches it. */
const noteUsage = (task: HandoffsState, handoff: Handoff, usage: Usage): readonly HandoffFact[] => {
  const { maxTokens, maxCostUsd } = task.budget
  const isShared = task.parallelWorktrees.length > 0 && (maxTokens ?? maxCostUsd) !== null
  const running = runningStages(task)
    .filter((stage) => stage !== handoff.stage)
    .reduce((sum, stage) => addUsage(sum, stage.usage), usage)
  const canStop = (it: Handoff): boolean =>
    it.stage.type === 'running' && !it.graceFrom && !it.stopReason
  const toStop = limitOnTurns(task, running) ? task.openHandoffs.filter(canStop) : []
  return [
    ...(isShared ? [{ type: 'UsageNoted', handoffIndex: handoff.index, usage } as const] : []),
    ...toStop.map((it) => stopRequested(it, 'budget')),
  ]
}

export const handoffRules = {
  /** A server begins a turn itself. */
  BeginTurn: (task: HandoffsState, command: TurnId & TurnStart): TurnDecision => {
    const { snapshot, ranOn } = command
    const handoff = dueHandoff(task, command)
    return handoff ? turnStarted(task, handoff, { snapshot, ranOn, claim: null }) : turnIsOver
  },

  /** A worker begins a turn, from the latest snapshot. It may repeat its claim, and no other can. */
  ClaimTurn: (task: HandoffsState, command: TurnId & Claim): TurnDecision => {
    const { worker: ranOn, claim } = command
    if (runningHandoff(task, command)?.claim === claim) return E.right([])
    const handoff = dueHandoff(task, command)
    const snapshot = handoff && latestSnapshot(task, handoff.worktree)
    return snapshot ? turnStarted(task, handoff, { snapshot, ranOn, claim }) : turnIsOver
  },

  NotePlacement: (task: HandoffsState, turn: TurnId & { detail: string | null }): TurnDecision => {
    const { handoffIndex, detail } = turn
    const stage = dueHandoff(task, turn)?.stage
    if (stage?.type !== 'queued') return turnIsOver
    if (stage.whyNoWorker === detail) return E.right([])
    return E.right([{ type: 'PlacementNoted', handoffIndex, detail }])
  },

  NoteSession: fromRunningTurn((_, handoff, { session }: { session: string }): TurnDecision => {
    if (handoff.session === session) return E.right([])
    return E.right([{ type: 'SessionNoted', handoffIndex: handoff.index, session }])
  }),

  NoteModel: fromRunningTurn((_, { index, record }, { model, effort }: Used): TurnDecision => {
    const isNews = model !== record.model || effort !== record.effort
    return E.right(isNews ? [{ type: 'ModelNoted', handoffIndex: index, model, effort }] : [])
  }),

  NoteUsage: fromRunningTurn((task, handoff, { usage }: { usage: Usage }): TurnDecision =>
    E.right(noteUsage(task, handoff, usage)),
  ),

  NoteSnapshot: fromRunningTurn((_, handoff, { snapshot }: { snapshot: string }): TurnDecision =>
    E.right([{ type: 'SnapshotTaken', side: handoff.worktree, snapshot }]),
  ),

  NoteSilence: fromRunningTurn((_, { index }, { since }: { since: string | null }): TurnDecision =>
    E.right([{ type: 'SilenceNoted', handoffIndex: index, since }]),
  ),

  RecordIntent: fromRunningTurn((task, handoff, { intent }: { intent: Intent }): TurnDecision => {
    // With a message queued the conversation goes on, so only a failure is final then.
    const failed = intent.type === 'report' && intent.report.status === 'failed'
    const final =
      isEventStream(handoff.agent) &&
      handoff.role === 'lead' &&
      (failed || task.queuedMessages.length === 0)
    const handoffIndex = handoff.index
    const allowed = noObstacle(obstacleToIntent(task, handoff, intent))
    return unlessRefused([allowed], { type: 'IntentRecorded', handoffIndex, intent, final })
  }),

  EndTurn: fromRunningTurn((task, handoff, end: TurnEnd): TurnDecision =>
    E.right(endTurn(task, handoff, end)),
  ),

  /** Stops one running program, or all of them, so that the turn runs again. */
  RestartTurn: (task: HandoffsState, command: { handoffIndex?: number | null }): TurnDecision => {
    const running = liveHandoffs(task).filter(
      ({ stage, index, stopReason }) =>
        stage.type === 'running' &&
        stopReason !== 'interrupt' &&
        (command.handoffIndex ?? index) === index,
    )
    return running.length === 0
      ? refuse('conflict', 'No program is running, so there is none to restart.')
      : E.right(running.map((handoff) => stopRequested(handoff, 'restart')))
  },

  /** Time has passed. What follows from a deadline is added by `advanceHandoffs`. */
  Tick: (): TurnDecision => E.right([]),
}
