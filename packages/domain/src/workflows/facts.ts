import { Agent, Graph } from '@baton/shared'
import { Count, nullable, oneOf } from '@baton/shared/internal'
import * as t from 'io-ts'
import { StepCall } from '../handoffs/values.js'
import { defineFact, type FactsOf, type HistoryLine, type OfType } from '../stream/facts.js'
import { WorktreeName } from '../worktrees/facts.js'
import { JournalRecord } from './journal.js'

const historyOfRecord = (record: JournalRecord): HistoryLine | null => {
  if (record.type === 'Asked') return ['questions_asked', { text: record.questions.join(' · ') }]
  if (record.type === 'Answered')
    return ['answers_submitted', { text: record.answers.filter(Boolean).join(' · ') }]
  if (record.type !== 'StepFinished' || record.signals.length === 0) return null
  const types = record.signals.map(({ type }) => type).join(', ')
  const text = record.signals.flatMap(({ message }) => message ?? []).join(' · ')
  return ['workflow_signal', { types, text }]
}

export const workflowFacts = {
  WorkflowStarted: defineFact(
    {
      name: t.string,
      /** The hash under which the store keeps its code. */
      bundle: t.string,
      graph: Graph,
      prompt: t.string,
      /** Whether Baton wrote the prompt, from the task's description and plan. */
      briefed: t.boolean,
      /** The agent for each role. */
      cast: t.record(t.string, t.string),
      config: nullable(t.UnknownRecord),
    },
    { history: ({ name }) => ['workflow_started', { workflow: name }] },
  ),

  WorkflowResumed: defineFact({}, {}),

  /** The executor is the child process that runs the workflow's code. */
  ExecutorStarted: defineFact({ attempt: Count }, {}),

  /** `idle` means that the run has ended, or can only wait for the user. */
  ExecutorEnded: defineFact({ how: oneOf('idle', 'stopped', 'crashed') }, {}),

  Journaled: defineFact(
    { record: JournalRecord, phaseIndex: nullable(Count) },
    { history: ({ record }) => historyOfRecord(record), phase: ({ phaseIndex }) => phaseIndex },
  ),

  PhaseOpened: defineFact(
    { step: Count, phaseIndex: Count },
    { phase: ({ phaseIndex }) => phaseIndex },
  ),

  AgentRequested: defineFact(
    {
      call: StepCall,
      agent: Agent,
      prompt: t.string,
      continues: nullable(Count),
      side: WorktreeName,
    },
    {},
  ),
}

export type WorkflowFact = FactsOf<typeof workflowFacts>
export type WorkflowStarted = OfType<WorkflowFact, 'WorkflowStarted'>
export type AgentRequested = OfType<WorkflowFact, 'AgentRequested'>
