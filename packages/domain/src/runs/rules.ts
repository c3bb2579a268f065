// Starting, resuming and ending the work on a task, whether an agent or a workflow does it.
import type { Agent, Budget } from '@baton/shared'
import type { AccessFields, ModelChoice } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { changeBudget, limitOnHandoffs, limitOnSize, limitOnTurns } from '../budgets/budgets.js'
import { hasRecipient } from '../chat/recipient.js'
import { noJobIsOpen } from '../handoffs/checks.js'
import { turnRetried } from '../handoffs/next-turn.js'
import {
  continueConversation,
  currentConversation,
  startConversation,
  takeOver,
} from '../handoffs/opening.js'
import { brief, notices } from '../handoffs/prompts.js'
import { liveHandoffs, talksToUser } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import { hasSameSettings, modelChosen } from '../models/choice.js'
import { accessChanged, type AccessFact, type AccessState } from '../permissions/access.js'
import type { ReviewFact } from '../review/facts.js'
import type { ReviewState } from '../review/state.js'
import type { RewindState } from '../rewind/state.js'
import { checked, noObstacle, prepend, refuse, unlessRefused } from '../stream/refusal.js'
import type { Check, Decision, Refusal } from '../stream/refusal.js'
import { fitsInPrompt, statusAllows } from '../tasks/state.js'
import { finishedRun, handoffAfterRun } from '../workflows/after-run.js'
import type { WorkflowStarted } from '../workflows/facts.js'
import type { WorkflowRun } from '../workflows/state.js'
import type { SendingFact } from '../chat/sending.js'
import { checkCancelled, isChecking, type CheckFact } from '../checks/checks.js'
import { goOnWithoutLost } from '../dependencies/rules.js'
import type { DependenciesState, DependencyFact } from '../dependencies/state.js'
import { waitsForOthers } from '../dependencies/waiting.js'
import type { LandingFact } from '../landing/facts.js'
import { DEFAULT_REPAIRS, leaveIfQueued, mayPlanLanding } from '../landing/rules.js'
import { bisectCancelled, isBisecting, type BisectFact, type BisectState } from '../bisect/state.js'
import type { PullRequestFact } from '../forge/facts.js'
import { withAccess } from '../forge/issue.js'
import { stopFollowing, type ForgeState } from '../forge/state.js'

type RunState = RewindState & AccessState & ForgeState & DependenciesState & BisectState
type RunFact =
  | SendingFact
  | AccessFact
  | ReviewFact
  | CheckFact
  | LandingFact
  | DependencyFact
  | BisectFact
  | PullRequestFact
type RunDecision = Decision<RunFact>

export interface StartOptions {
  /** Null takes the brief. */
  readonly prompt: string | null
  readonly budget: Partial<Budget> | null
  readonly unattended: boolean
  /** Left out, it stays as it is. */
  readonly sandbox?: boolean
  readonly choice?: ModelChoice | null
  /** Whether a person typed the prompt. */
  readonly typed?: boolean
  /** Whether it joins the merge queue when it completes. */
  readonly land?: boolean
}

export type WorkflowToStart = Omit<WorkflowStarted, 'type' | 'prompt' | 'briefed'>

const IN_USE =
  'A running program cannot be moved into or out of a sandbox. Interrupt or cancel the task first.'

const hasProgramRunning = (task: RunState): boolean =>
  task.openHandoffs.some(({ stage }) => stage.type === 'running') ||
  task.executor.stage !== 'none' ||
  task.terminal !== null ||
  task.settingUp

const mayChangeAccess = (
  task: RunState,
  { sandbox = task.sandbox }: Partial<AccessFields>,
): Check => noObstacle(sandbox !== task.sandbox && hasProgramRunning(task) ? IN_USE : null)

const landingFor = (task: RunState, land = false): readonly LandingFact[] => {
  if (!land) return leaveIfQueued(task, 'It was started again.')
  const branches = { into: null, from: null, anyway: false, expectTree: null }
  const options = { ...branches, message: '', repairs: DEFAULT_REPAIRS, noVerify: false }
  return [{ type: 'LandingPlanned', options }]
}

const start = (
  before: RunState,
  { budget, choice, land, ...access }: StartOptions,
  begin: (task: RunState) => RunDecision,
): RunDecision => {
  const [task, budgetSet] = changeBudget(before, budget)
  return checked(
    [
      statusAllows(task, 'start'),
      noJobIsOpen(task),
      mayChangeAccess(task, access),
      ...(land ? [mayPlanLanding(task)] : []),
    ],
    () =>
      prepend(
        [
          ...budgetSet,
          ...accessChanged(task, access),
          ...modelChosen(task, choice),
          ...landingFor(task, land),
        ],
        begin(withAccess(task, access)),
      ),
  )
}

const resumeHandoff = (
  task: RunState,
  handoff: Handoff,
  { takeover, choice }: ResumeOptions,
): RunDecision => {
  const [{ agent }, isPicked] = [handoff, Boolean(choice)]
  if (takeover && (takeover.name !== agent.name || (isPicked && !hasSameSettings(takeover, agent))))
    return unlessRefused([noObstacle(limitOnHandoffs(task))], ...takeOver(task, handoff, takeover))
  const { stage } = handoff
  const inBudget = noObstacle(stage.type === 'idle' ? limitOnHandoffs(task) : limitOnTurns(task))
  // Any other handoff was only held back by the budget, and goes on by itself.
  if (stage.type !== 'paused') return unlessRefused([inBudget])
  const reason = stage.reason === 'quota' || stage.reason === 'budget' ? stage.reason : 'restart'
  return unlessRefused([inBudget], turnRetried(task, handoff, reason))
}

const resumeConversation = (task: RunState, agent: Agent): RunDecision => {
  const run = finishedRun(task)
  if (run)
    return unlessRefused<RunFact>(
      [noObstacle(limitOnHandoffs(task))],
      { type: 'AgentChosen', role: 'lead', agent },
      handoffAfterRun(task, run, agent),
    )
  const conversation = currentConversation(task)
  if (!conversation) return startConversation(task, { role: 'lead', agent }, null)
  const main = { role: conversation.role, agent }
  const hasMessages = task.queuedMessages.length > 0
  // After a rewind to the very beginning, there is no job to go on with but the first prompt.
  if (task.rewoundTo?.conversation === null && !hasMessages)
    return startConversation(
      task,
      main,
      task.isBriefRewound ? null : task.rewinds?.top.prompt || null,
    )
  const goOn = hasMessages ? null : notices.resume
  const notice = conversation.agent.name === agent.name ? goOn : notices.takeover
  return checked([noObstacle(limitOnHandoffs(task))], () =>
    E.right([{ type: 'AgentChosen', ...main }, continueConversation(task, main, notice)]),
  )
}

const resumeRun = (task: RunState, run: WorkflowRun, takeover: Agent | null): RunDecision => {
  const advice = `Resume ${run.name} as it is, or start it afresh.`
  if (takeover) return refuse('unusable', `A workflow keeps its agents. ${advice}`)
  return unlessRefused([noObstacle(run.requests.length > 0 ? limitOnHandoffs(task) : null)])
}

export interface ResumeOptions {
  /** The agent that `recipientName` names, or why it was not found. */
  readonly recipient: E.Either<Refusal, Agent>
  /** Another agent to give the job to. */
  readonly takeover: Agent | null
  readonly budget: Partial<Budget> | null
  /** What the user has picked for `takeover`, which already has it applied. */
  readonly choice?: ModelChoice | null
}

/** The open handoff that a resume goes on with. */
export const stuckHandoff = (task: ReviewState): Handoff | null => {
  const live = liveHandoffs(task)
  return (
    live.findLast(({ stage }) => stage.type === 'paused') ??
    live.findLast(({ stage }) => stage.type === 'queued' || stage.type === 'idle') ??
    null
  )
}

const resume = (before: RunState, options: ResumeOptions): RunDecision => {
  const { budget, takeover, recipient, choice } = options
  const [task, budgetSet] = changeBudget(before, budget)
  const run = task.workflow?.stage === 'over' ? null : task.workflow
  const stuck = stuckHandoff(task)
  const resumed: readonly RunFact[] = [
    ...budgetSet,
    ...(!stuck || talksToUser(stuck.role) ? modelChosen(task, choice) : []),
    { type: 'Resumed' },
    ...(run ? [{ type: 'WorkflowResumed' } as const] : []),
  ]
  // Turns that the budget or an interrupt stopped together go on together, and only one gets the messages.
  const others = liveHandoffs(task).flatMap((it) => {
    const reason = it !== stuck && it.stage.type === 'paused' && it.stage.reason
    if (reason === 'budget') return turnRetried(task, it, 'budget')
    return reason === 'stopped' ? turnRetried({ ...task, queuedMessages: [] }, it, 'restart') : []
  })
  if (stuck) return prepend([...resumed, ...others], resumeHandoff(task, stuck, options))
  if (run) return prepend(resumed, resumeRun(task, run, takeover))
  const agent = takeover ? E.right(takeover) : checked([hasRecipient(task)], () => recipient)
  return E.isLeft(agent) ? agent : prepend(resumed, resumeConversation(task, agent.right))
}

export const runRules = {
  SetAccess: (task: RunState, asked: Partial<AccessFields>): RunDecision =>
    unlessRefused([mayChangeAccess(task, asked)], ...accessChanged(task, asked)),

  Start: (before: RunState, command: StartOptions & { agent: Agent }): RunDecision =>
    start(before, command, (task) =>
      startConversation(
        task,
        { role: 'lead', agent: command.agent },
        command.prompt,
        // Nobody here typed an issue.
        command.typed && (command.prompt !== null || !task.issue),
      ),
    ),

  StartWorkflow: (
    before: RunState,
    command: StartOptions & { run: WorkflowToStart },
  ): RunDecision =>
    start(before, command, (task) => {
      const prompt = command.prompt ?? brief(task)
      const briefed = command.prompt === null
      const checks = [fitsInPrompt('The prompt', prompt), noObstacle(limitOnSize(task))]
      return unlessRefused(checks, { type: 'WorkflowStarted', ...command.run, prompt, briefed })
    }),

  Resume: (task: RunState, command: ResumeOptions): RunDecision =>
    checked([statusAllows(task, 'resume')], () =>
      waitsForOthers(task) ? goOnWithoutLost(task) : resume(task, command),
    ),

  /** Also stops a check, a bisect, a landing, or a merge or push that is waiting for git. A finished task then keeps its status. */
  Cancel: (task: RunState, { operationOnly }: { operationOnly?: boolean }): RunDecision => {
    const allowed = operationOnly
      ? refuse('conflict', 'No merge or push is under way.')
      : statusAllows(task, 'cancel')
    const stopOperation = task.operation ? [{ type: 'OperationCancelled' } as const] : []
    const stopRest = [
      ...(isChecking(task) ? [checkCancelled] : []),
      ...(isBisecting(task) ? [bisectCancelled] : []),
      ...leaveIfQueued(task, 'The task was cancelled.'),
    ]
    const stops = [...stopOperation, ...(operationOnly ? [] : stopRest)]
    if (E.isLeft(allowed)) return stops.length > 0 ? E.right(stops) : allowed
    return E.right([...stops, { type: 'TaskSettled', status: { type: 'cancelled' } }])
  },

  Complete: (task: RunState): RunDecision =>
    checked([statusAllows(task, 'complete')], () =>
      E.right([...stopFollowing(task), { type: 'TaskSettled', status: { type: 'completed' } }]),
    ),
}

/** Whether a cancel, a completion or an interrupt is still waiting for a program to end. */
export const isStopping = (task: ReviewState): boolean =>
  task.openHandoffs.some(({ abandoned }) => abandoned) ||
  task.openHandoffs.some((it) => it.stopReason === 'interrupt' && it.stage.type === 'running') ||
  task.executor.stage === 'stopping' ||
  task.operation?.cancelled === true
