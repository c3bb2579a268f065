// What happens to a handoff without anyone asking: after its turn has ended, or at a deadline.
import type { Status } from '@baton/shared'
import { clip, waiting } from '@baton/shared/internal'
import { limitOnHandoffs, limitOnTurns } from '../budgets/budgets.js'
import type { OfType } from '../stream/facts.js'
import type { TaskFact } from '../tasks/facts.js'
import { STATUS_CHARS } from '../tasks/state.js'
import { deadlineOf } from './effects.js'
import type { HandoffFact } from './facts.js'
import { afterInterrupt, isInterrupted } from './interrupts.js'
import {
  failHandoff,
  handoffClosed,
  pause,
  settleUnlessMessaged,
  stopRequested,
  turnQueued,
  turnRetried,
} from './next-turn.js'
import { handoffOpened, takeOver } from './opening.js'
import { resultsText } from './prompts.js'
import { hasOpenCallee } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'
import { takesQueuedMessages } from './user-messages.js'
import type { Ending, Intent } from './values.js'

type Facts = readonly (HandoffFact | TaskFact)[]
type Quota = OfType<Ending, 'quota'>

/** After this many crashes with no progress between them, the task waits for the user. */
export const MAX_CRASHES = 3
const FIRST_QUOTA_PAUSE_MS = 30_000
const LONGEST_QUOTA_PAUSE_MS = 30 * 60_000

const statusAfter = ({ record, dialogue }: Handoff): Status => {
  const report = record.completionReport
  const name = dialogue.entryNode?.name ?? record.agentName
  switch (report?.status) {
    case 'complete':
      return { type: 'completed' }
    case 'blocked':
      return waiting('blocked', clip(report.blockedReason ?? report.summary, STATUS_CHARS))
    case 'failed':
      return { type: 'failed', message: clip(report.summary, STATUS_CHARS) }
    case undefined:
      return waiting('no_report', `${name} has replied and is waiting for you.`)
  }
}

/** A message that missed the agent's turn gets a turn of its own first. */
const finish = (task: HandoffsState, handoff: Handoff): Facts =>
  handoff.steers.length > 0
    ? [turnQueued(task, handoff, 'steer', '')]
    : [
        handoffClosed(handoff, 'finished'),
        ...settleUnlessMessaged(task, handoff, statusAfter(handoff)),
      ]

const actOnIntent = (task: HandoffsState, handoff: Handoff, intent: Intent): Facts => {
  switch (intent.type) {
    case 'handoff':
      return limitOnHandoffs(task)
        ? []
        : [handoffOpened(task, { ...intent, role: 'callee', parent: handoff })]
    case 'ask': {
      const questions = handoff.intents.flatMap((it) => (it.type === 'ask' ? it.questions : []))
      const questionId = `q${task.seq + 1}`
      return [{ type: 'QuestionsAsked', handoffIndex: handoff.index, questionId, questions }]
    }
    case 'report':
      return finish(task, handoff)
    case 'plan':
      // `advancePlanning` acts on this one.
      return []
  }
}

const afterReply = (task: HandoffsState, handoff: Handoff): Facts => {
  if (handoff.untoldDenial) return [turnQueued(task, handoff, 'permission', '')]
  if (handoff.steers.length > 0) return [turnQueued(task, handoff, 'steer', '')]
  if (takesQueuedMessages(task, handoff) && task.queuedMessages.length > 0)
    return [turnQueued(task, handoff, 'message', '')]
  // A planner cannot finish with a reply, and `advancePlanning` reminds it. But messages that are
  // still queued here are for another model, which takes over.
  return handoff.role === 'planner' && task.queuedMessages.length === 0 ? [] : finish(task, handoff)
}

const afterQuota = (task: HandoffsState, handoff: Handoff, ending: Quota, now: string): Facts => {
  const { error, retryAt, fallback } = ending
  const tried = [...handoff.triedAgents, handoff.agent.name]
  if (fallback && !tried.includes(fallback.name) && !limitOnHandoffs(task))
    return takeOver(task, handoff, fallback)
  const backOffMs = FIRST_QUOTA_PAUSE_MS * 2 ** (handoff.quotaPauses - 1)
  const afterBackOff = new Date(Date.parse(now) + Math.min(backOffMs, LONGEST_QUOTA_PAUSE_MS))
  const until = retryAt && retryAt > now ? retryAt : afterBackOff.toISOString()
  return pause(handoff, 'quota', error, until)
}

const afterCrash = (task: HandoffsState, handoff: Handoff): Facts => {
  if (handoff.crashes < MAX_CRASHES) return [turnRetried(task, handoff, 'restart')]
  const detail = `Baton stopped unexpectedly ${MAX_CRASHES} times while ${handoff.agent.name} was working, so it did not try again. The files are kept. Resume when you are ready.`
  return pause(handoff, 'interrupted', detail)
}

/**
 * The next turn is queued, and the budget holds it back. If the totals on record fall just short of
 * the budget, that turn would run at once, so the handoff is paused instead.
 */
const afterBudgetStop = (task: HandoffsState, handoff: Handoff): Facts => {
  if (limitOnTurns(task)) return [turnRetried(task, handoff, 'budget')]
  const isStopping = ({ stage, stopReason }: Handoff): boolean =>
    stage.type === 'running' && stopReason === 'budget'
  // The totals are not complete until the turns that were stopped with this one have ended.
  if (task.openHandoffs.some(isStopping)) return []
  const detail = `${handoff.agent.name} was stopped at the task's budget. Raise it to go on.`
  return pause(handoff, 'budget', detail)
}

/** A recorded tool call stands however the turn ended, so the ending counts only without one. */
const afterTurn = (task: HandoffsState, handoff: Handoff, ending: Ending, now: string): Facts => {
  const [intent] = handoff.intents
  if (intent) return actOnIntent(task, handoff, intent)
  if (handoff.results.length > 0)
    return [turnQueued(task, handoff, 'handoff_result', resultsText(handoff.results))]
  switch (ending.type) {
    case 'finished':
      return afterReply(task, handoff)
    case 'failed':
      return failHandoff(handoff, ending.error)
    case 'quota':
      return afterQuota(task, handoff, ending, now)
    case 'forgot':
      return [turnRetried(task, handoff, 'rebuilt')]
    case 'stopped':
      return handoff.stopReason === 'budget'
        ? afterBudgetStop(task, handoff)
        : [turnRetried(task, handoff, 'restart')]
    case 'spent':
      return afterBudgetStop(task, handoff)
    case 'crashed':
      return afterCrash(task, handoff)
  }
}

const advanceHandoff = (task: HandoffsState, handoff: Handoff, now: string): Facts => {
  const { stage } = handoff
  if (hasOpenCallee(task, handoff)) return []
  if (handoff.abandoned)
    return stage.type === 'running' ? [] : [handoffClosed(handoff, 'cancelled')]
  if (isInterrupted(task, handoff)) return afterInterrupt(task, handoff)
  if (stage.type === 'idle') return afterTurn(task, handoff, stage.ending, now)
  const deadline = deadlineOf(task, handoff)
  if (!deadline || deadline.atMs > Date.parse(now)) return []
  return deadline.reason === 'quota'
    ? [turnRetried(task, handoff, 'quota')]
    : [stopRequested(handoff, deadline.reason)]
}

/** The next facts of the first open handoff that can move on. */
export const advanceHandoffs = (task: HandoffsState, now: string): Facts => {
  for (const handoff of task.openHandoffs) {
    const facts = advanceHandoff(task, handoff, now)
    if (facts.length > 0) return facts
  }
  return []
}
