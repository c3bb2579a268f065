// What a task's workflow run needs next.
import type { Status } from '@baton/shared'
import { clip, findHandoff, isEventStream, liveRun, waiting } from '@baton/shared/internal'
import type { Fact, FactOf, TaskState, WorkflowRun } from '@baton/shared/internal'
import { handoffBarrier } from './budget.js'
import { carryingOn, opened } from './handoffs.js'
import { mailText, paragraphs } from './prompts.js'

export const MAX_CRASHES = 3
/** A status is in every summary, so it holds only the start of a long text. */
export const STATUS_CHARS = 4000

export const executorDue = (state: TaskState): boolean => {
  const run = liveRun(state)
  return (
    run !== null &&
    state.executor.stage === 'none' &&
    run.crashes < MAX_CRASHES &&
    !(run.idle && run.questions.length > 0)
  )
}

/** The user's messages go with the next handoff, in its instructions, since a prompt is sent as it is. */
const stepHandoff = (
  state: TaskState,
  run: WorkflowRun,
  { call, agent, prompt, continues, side }: FactOf<'AgentRequested'>,
): Fact => {
  const phaseIndex = run.steps.find(({ step }) => step === call.step)?.phase?.phaseIndex ?? null
  const fresh = { ...opened(state, { agent, role: 'step', prompt }), call, phaseIndex, side }
  const earlier = continues === null ? null : findHandoff(state, continues)
  if (earlier) return carryingOn(fresh, earlier)
  const mail = isEventStream(agent) ? [] : state.queuedMessages
  const instructions = paragraphs(fresh.instructions, mailText(mail))
  return { ...fresh, instructions, delivered: mail.length }
}

export const advanceWorkflow = (state: TaskState): readonly Fact[] => {
  const run = liveRun(state)
  if (!run) return []
  if (run.ending?.error)
    return [
      {
        type: 'TaskSettled',
        status: { type: 'failed', message: clip(run.ending.error, STATUS_CHARS) },
      },
    ]
  // A message that no step was left to take goes to the task's own agent.
  const mail =
    state.entry && state.queuedMessages.length > 0
      ? [{ type: 'AgentChosen', ...state.entry } as const]
      : []
  if (run.ending) return [{ type: 'TaskSettled', status: { type: 'completed' } }, ...mail]
  const [request] = run.requests
  return request && !handoffBarrier(state) ? [stepHandoff(state, run, request)] : []
}

export const workflowWait = (state: TaskState): Status | null => {
  const run = liveRun(state)
  if (!run) return null
  const [asked] = run.questions
  if (asked)
    return {
      type: 'awaiting_input',
      questionId: asked.questionId,
      questions: asked.questions,
      agentName: run.name,
    }
  const crashed = `Baton stopped unexpectedly ${MAX_CRASHES} times in one step of ${run.name}, so it did not try again. Resume when you are ready.`
  if (run.crashes >= MAX_CRASHES) return waiting('interrupted', crashed)
  const barrier = run.requests.length > 0 ? handoffBarrier(state) : null
  return barrier === null ? null : waiting('budget', barrier)
}
