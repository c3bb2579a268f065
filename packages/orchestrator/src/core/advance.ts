// What follows from a state without anyone asking.
import type { Status } from '@baton/shared'
import { clip, isEventStream, liveRun, waiting } from '@baton/shared/internal'
import type { Ending, Fact, Handoff, Intent, TaskState } from '@baton/shared/internal'
import { handoffBarrier, turnBarrier } from './budget.js'
import { deadlineOf } from './deadlines.js'
import { closed, continued, hasOpenCallee, isEntry, liveHandoffs } from './handoffs.js'
import { opened, queued, retried, takenOver } from './handoffs.js'
import { notices, resultsText } from './prompts.js'
import { advanceWorkflow, MAX_CRASHES, STATUS_CHARS } from './workflow.js'

const FIRST_QUOTA_PAUSE_MS = 30_000
const LONGEST_QUOTA_PAUSE_MS = 30 * 60_000

const statusAfter = ({ record, dialogue }: Handoff): Status => {
  const report = record.completionReport
  switch (report?.status) {
    case 'complete':
      return { type: 'completed' }
    case 'blocked':
      return waiting('blocked', clip(report.blockedReason ?? report.summary, STATUS_CHARS))
    case 'failed':
      return { type: 'failed', message: clip(report.summary, STATUS_CHARS) }
    case undefined:
      return waiting(
        'no_report',
        `${dialogue.entryNode?.name ?? record.agentName} has replied and is waiting for you.`,
      )
  }
}

/** A queued message keeps the task from settling: it opens the next handoff instead. */
const finish = (state: TaskState, handoff: Handoff): readonly Fact[] =>
  isEntry(handoff) && state.queuedMessages.length === 0
    ? [closed(handoff, 'finished'), { type: 'TaskSettled', status: statusAfter(handoff) }]
    : [closed(handoff, 'finished')]

const fail = (handoff: Handoff, message: string): readonly Fact[] =>
  isEntry(handoff)
    ? [
        closed(handoff, 'failed', message),
        { type: 'TaskSettled', status: { type: 'failed', message } },
      ]
    : [closed(handoff, 'failed', message)]

const actOn = (state: TaskState, handoff: Handoff, intent: Intent): readonly Fact[] => {
  const { index: handoffIndex, agent } = handoff
  switch (intent.type) {
    case 'handoff':
      return handoffBarrier(state)
        ? []
        : [opened(state, { ...intent, role: 'callee', parentIndex: handoffIndex })]
    case 'ask': {
      const questions = handoff.intents.flatMap((it) => (it.type === 'ask' ? it.questions : []))
      return [{ type: 'QuestionsAsked', handoffIndex, questionId: `q${state.seq + 1}`, questions }]
    }
    case 'plan':
      return [
        closed(handoff, 'finished'),
        { type: 'PlanSet', plan: intent.plan, handoffIndex },
        ...(state.queuedMessages.length > 0
          ? [{ type: 'AgentChosen', role: 'planner', agent } as const]
          : []),
      ]
    case 'report':
      return finish(state, handoff)
  }
}

const afterPlainTurn = (state: TaskState, handoff: Handoff): readonly Fact[] => {
  if (isEntry(handoff) && !isEventStream(handoff.agent) && state.queuedMessages.length > 0)
    return [queued(state, handoff, 'message', '')]
  if (handoff.role !== 'planner') return finish(state, handoff)
  return handoff.record.followUps.some(({ reason }) => reason === 'reminder')
    ? fail(handoff, `${handoff.agent.name} submitted no plan, even after a reminder.`)
    : [queued(state, handoff, 'reminder', notices.reminder)]
}

const afterQuota = (
  state: TaskState,
  handoff: Handoff,
  { error, retryAt, fallback }: Extract<Ending, { type: 'quota' }>,
  now: string,
): readonly Fact[] => {
  const tried = [...handoff.triedAgents, handoff.agent.name]
  if (fallback && !tried.includes(fallback.name) && !handoffBarrier(state))
    return takenOver(state, handoff, fallback)
  const pauseMs = Math.min(
    FIRST_QUOTA_PAUSE_MS * 2 ** (handoff.quotaPauses - 1),
    LONGEST_QUOTA_PAUSE_MS,
  )
  const until =
    retryAt && retryAt > now ? retryAt : new Date(Date.parse(now) + pauseMs).toISOString()
  return [
    { type: 'HandoffPaused', handoffIndex: handoff.index, reason: 'quota', detail: error, until },
  ]
}

const afterCrash = (state: TaskState, handoff: Handoff): Fact => {
  if (handoff.crashes < MAX_CRASHES) return retried(state, handoff, 'restart')
  const detail =
    `Baton stopped unexpectedly ${MAX_CRASHES} times while ${handoff.agent.name} was working, ` +
    'so it did not try again. The files are kept. Resume when you are ready.'
  const { index: handoffIndex } = handoff
  return { type: 'HandoffPaused', handoffIndex, reason: 'interrupted', detail, until: null }
}

/** The queued turn waits behind the budget. Where the totals fall just short of it, a pause does. */
const afterBudgetStop = (state: TaskState, handoff: Handoff): Fact => {
  if (turnBarrier(state)) return retried(state, handoff, 'budget')
  const detail = `${handoff.agent.name} was stopped at the task's budget. Raise it to go on.`
  return {
    type: 'HandoffPaused',
    handoffIndex: handoff.index,
    reason: 'budget',
    detail,
    until: null,
  }
}

/** A recorded call stands however the turn ended, so the ending counts only when there is none. */
const afterTurn = (
  state: TaskState,
  handoff: Handoff,
  ending: Ending,
  now: string,
): readonly Fact[] => {
  const [intent] = handoff.intents
  if (intent) return actOn(state, handoff, intent)
  if (handoff.results.length > 0)
    return [queued(state, handoff, 'handoff_result', resultsText(handoff.results))]
  switch (ending.type) {
    case 'finished':
      return ending.unsaid
        ? [queued(state, handoff, 'permission', '')]
        : afterPlainTurn(state, handoff)
    case 'failed':
      return fail(handoff, ending.error)
    case 'quota':
      return afterQuota(state, handoff, ending, now)
    case 'forgot':
      return [retried(state, handoff, 'rebuilt')]
    case 'stopped':
      return [
        handoff.stopReason === 'budget'
          ? afterBudgetStop(state, handoff)
          : retried(state, handoff, 'restart'),
      ]
    case 'spent':
      return [afterBudgetStop(state, handoff)]
    case 'crashed':
      return [afterCrash(state, handoff)]
  }
}

const advanceHandoff = (state: TaskState, handoff: Handoff, now: string): readonly Fact[] => {
  const { step } = handoff
  if (hasOpenCallee(state, handoff)) return []
  if (handoff.abandoned) return step.type === 'running' ? [] : [closed(handoff, 'cancelled')]
  if (step.type === 'idle') return afterTurn(state, handoff, step.ending, now)
  const deadline = deadlineOf(state, handoff)
  if (!deadline || deadline.atMs > Date.parse(now)) return []
  return deadline.reason === 'quota'
    ? [retried(state, handoff, 'quota')]
    : [{ type: 'StopRequested', handoffIndex: handoff.index, reason: deadline.reason }]
}

/** Whether queued messages have no open handoff to go to, and so need a new one. */
export const hasMailToDeliver = (state: TaskState): boolean =>
  state.delivering &&
  state.queuedMessages.length > 0 &&
  liveHandoffs(state).length === 0 &&
  !liveRun(state)

/** The next facts that the state forces. Empty when the task can only wait. */
export const advance = (state: TaskState, now: string): readonly Fact[] => {
  for (const handoff of state.open) {
    const facts = advanceHandoff(state, handoff, now)
    if (facts.length > 0) return facts
  }
  if (liveRun(state)) return advanceWorkflow(state)
  return state.entry && hasMailToDeliver(state) && !handoffBarrier(state)
    ? [continued(state, state.entry, null)]
    : []
}
