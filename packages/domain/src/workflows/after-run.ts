// Who takes over from a workflow that is over, and what that agent is told of it.
import type { Agent } from '@baton/shared'
import { clip, plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { fitsProgram } from '../handoffs/checks.js'
import type { HandoffOpened } from '../handoffs/facts.js'
import { handoffOpened, joinConversation } from '../handoffs/opening.js'
import { brief, paragraphs, section } from '../handoffs/prompts.js'
import { conversationOf, isEventStream } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import { nextBatch, textsOf } from '../handoffs/user-messages.js'
import { oldestFirst } from '../stream/stack.js'
import { phasesOf } from './phases.js'
import type { Phase, WorkflowRun, WorkflowsState } from './state.js'

const PHASES_TOLD = 50
const PHASE_CHARS = 400
const STEPS_TOLD = 20
const OUTPUTS_CHARS = 40_000
const PROMPT_CHARS = 10_000

/** The latest run, if it is over and the task has not gone on since. */
export const finishedRun = ({ workflow }: WorkflowsState): WorkflowRun | null =>
  workflow?.stage === 'over' && !workflow.isFollowed ? workflow : null

const stepsOf = (task: WorkflowsState, run: WorkflowRun): readonly Handoff[] =>
  [...oldestFirst(task.closedHandoffs), ...task.openHandoffs]
    .filter(({ role, index }) => role === 'step' && index >= run.firstHandoff)
    .sort((a, b) => a.index - b.index)

/**
 * The agent that last changed files in the run, since a reviewer could not act on a message. With none
 * it is the last step's, and after a rewind that of the first step that was taken back.
 */
export const lastAgentOf = (task: WorkflowsState, run: WorkflowRun): Agent | null => {
  const steps = stepsOf(task, run)
  const editor = steps.findLast(({ record }) => record.changed?.count)
  return (steps.find(({ record }) => record.rewound) ?? editor ?? steps.at(-1))?.agent ?? null
}

const phaseLine = ({ phaseName, message, error, warning }: Phase): string => {
  const end = message ?? `[${phaseName}] ${error ?? 'Completed.'}`
  return `- ${clip(warning && !end.includes(warning) ? `${end} ${warning}` : end, PHASE_CHARS)}`
}

const outputText = ({ record }: Handoff, chars: number): string => {
  const { agentName, output, error, completionReport: report } = record
  const text = paragraphs(report && `Report (${report.status}): ${report.summary}`, error, output)
  return `### ${agentName}\n\n${clip(text || 'It gave no output.', chars)}`
}

const leftOut = (count: number, noun: string): string =>
  count > 0 ? `[${plural(count, `earlier ${noun}`)} left out.]` : ''

/** The latest phases and outputs, without those that a rewind has taken back. */
const resultsText = (task: WorkflowsState, run: WorkflowRun): string => {
  const all = stepsOf(task, run)
  const steps = all.filter(({ record }) => !record.rewound)
  const end = all.find(({ record }) => record.rewound)?.phaseIndex ?? Infinity
  const phases = phasesOf(task).slice(run.firstPhase, end)
  const told = steps.slice(-STEPS_TOLD)
  const lines = phases.slice(-PHASES_TOLD).map(phaseLine).join('\n')
  const outputs = told.map((step) => outputText(step, Math.floor(OUTPUTS_CHARS / told.length)))
  return paragraphs(
    `The workflow "${run.name}" has worked on this task, and is over. Its files are in your working folder.`,
    !run.briefed && section('What it was asked', clip(run.prompt, PROMPT_CHARS)),
    section('Its phases', paragraphs(leftOut(phases.length - PHASES_TOLD, 'phase'), lines)),
    section(
      'What its agents said',
      paragraphs(leftOut(steps.length - STEPS_TOLD, 'step'), ...outputs),
    ),
  )
}

/** The first handoff after a run. It gets the run's results, and then the queued messages or the brief. */
export const handoffAfterRun = (
  task: WorkflowsState,
  run: WorkflowRun,
  agent: Agent,
): HandoffOpened => {
  const messages = nextBatch(task.queuedMessages).slice(0, isEventStream(agent) ? 1 : undefined)
  const briefed = messages.length === 0
  const request = briefed ? brief(task) : paragraphs(...textsOf(messages))
  const whole = paragraphs(resultsText(task, run), section('From the user', request))
  const prompt = E.isRight(fitsProgram('The prompt', whole, agent)) ? whole : request
  const fresh = handoffOpened(task, {
    agent,
    role: 'lead',
    prompt,
    briefed,
    delivered: messages.length,
  })
  // An agent that talked with the user before the run still knows what was said.
  const earlier = conversationOf(task, 'lead')
  return earlier?.agent.name === agent.name && !briefed ? joinConversation(fresh, earlier) : fresh
}
