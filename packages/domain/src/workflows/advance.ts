// What a task's workflow run needs next.
import type { Status } from '@baton/shared'
import { clip, waiting, withChoice } from '@baton/shared/internal'
import { limitOnHandoffs, waitForBudget } from '../budgets/budgets.js'
import { MAX_CRASHES } from '../handoffs/advance.js'
import type { HandoffFact, HandoffOpened } from '../handoffs/facts.js'
import { handoffOpened, joinConversation } from '../handoffs/opening.js'
import { paragraphs, queuedMessagesText } from '../handoffs/prompts.js'
import { findHandoff, isEventStream } from '../handoffs/queries.js'
import { textsOf } from '../handoffs/user-messages.js'
import type { Effect } from '../stream/stream.js'
import type { TaskFact } from '../tasks/facts.js'
import { STATUS_CHARS } from '../tasks/state.js'
import { lastAgentOf } from './after-run.js'
import type { AgentRequested } from './facts.js'
import { findStep, liveRun, type WorkflowRun, type WorkflowsState } from './state.js'

export interface RunWorkflow extends Effect {
  readonly type: 'RunWorkflow'
  /** Counts the executors that the task has had. */
  readonly attempt: number
  /** True once the executor is on record as running. If nothing is running it, its server has died. */
  readonly hasBegun: boolean
}

export const needsExecutor = (task: WorkflowsState): boolean => {
  const run = liveRun(task)
  if (!run || task.executor.stage !== 'none') return false
  const waitsForUser = run.idle && run.questions.length > 0 && !run.hasNewAnswer
  return run.crashes < MAX_CRASHES && !waitsForUser
}

export const dueExecutors = (task: WorkflowsState): readonly RunWorkflow[] => {
  const { stage } = task.executor
  const hasBegun = stage !== 'none'
  const attempt = task.executor.attempt + Number(!hasBegun)
  const id = `workflow:${attempt}`
  return hasBegun || needsExecutor(task)
    ? [{ type: 'RunWorkflow', id, attempt, hasBegun, mustStop: stage === 'stopping' }]
    : []
}

/** A step's prompt is sent exactly as written, so the user's queued messages go in the instructions. */
const handoffForStep = (task: WorkflowsState, request: AgentRequested): HandoffOpened => {
  const { call, agent, prompt, continues, side } = request
  const phaseIndex = findStep(task, call.step)?.phase?.phaseIndex ?? null
  const fresh = { ...handoffOpened(task, { agent, role: 'step', prompt }), call, phaseIndex, side }
  const earlier = findHandoff(task, continues)
  if (earlier) return joinConversation(fresh, earlier)
  const messages = isEventStream(agent) ? [] : textsOf(task.queuedMessages)
  const instructions = paragraphs(fresh.instructions, queuedMessagesText(messages))
  return { ...fresh, instructions, delivered: messages.length }
}

/** Messages that came too late for any step go to the agent that they name, or else to the last step's. */
const agentForLateMessages = (task: WorkflowsState, run: WorkflowRun): readonly HandoffFact[] => {
  if (task.queuedMessages.length === 0) return []
  const agent = task.mainAgent?.agent ?? lastAgentOf(task, run)
  return agent ? [{ type: 'AgentChosen', role: 'lead', agent: withChoice(agent, task.choice) }] : []
}

export const advanceWorkflow = (task: WorkflowsState): readonly (TaskFact | HandoffFact)[] => {
  const run = liveRun(task)
  if (!run) return []
  if (run.ending?.error) {
    const message = clip(run.ending.error, STATUS_CHARS)
    return [{ type: 'TaskSettled', status: { type: 'failed', message } }]
  }
  if (run.ending)
    return [
      { type: 'TaskSettled', status: { type: 'completed' } },
      ...agentForLateMessages(task, run),
    ]
  const [request] = run.requests
  return request && !limitOnHandoffs(task) ? [handoffForStep(task, request)] : []
}

/** What a live run is waiting for, apart from an answer, as a status of the task. */
export const workflowWait = (task: WorkflowsState): Status | null => {
  const run = liveRun(task)
  if (!run) return null
  const gaveUp = `Baton stopped unexpectedly ${MAX_CRASHES} times in one step of ${run.name}, so it did not try again. Resume when you are ready.`
  if (run.crashes >= MAX_CRASHES) return waiting('interrupted', gaveUp)
  return run.requests.length > 0 ? waitForBudget(limitOnHandoffs(task)) : null
}
