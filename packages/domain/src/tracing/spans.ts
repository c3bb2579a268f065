// The spans that a change ends. They follow from the record alone, so a restart breaks no trace.
import type { Status } from '@baton/shared'
import { hasEnded } from '@baton/shared/internal'
import { findHandoff } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import type { TaskState } from '../task-stream/evolve.js'
import type { TaskEntry } from '../task-stream/facts.js'
import { findPhase } from '../workflows/phases.js'
import type { Phase } from '../workflows/state.js'

export interface Span {
  /** Unique within the task. `parent` is another span's key. */
  readonly key: string
  readonly parent: string | null
  readonly name: string
  readonly start: string
  readonly end: string
  readonly failed: boolean
  readonly attributes: Readonly<Record<string, string | number | null>>
  /** Attributes that hold what users and agents wrote. */
  readonly content: Readonly<Record<string, string | null>>
}

const vendors: ReadonlyMap<string, string> = new Map([
  ['claude-code', 'anthropic'],
  ['codex', 'openai'],
  ['gemini', 'gcp.gemini'],
])

const taskKey = ({ begunAt }: TaskState): string => `task ${begunAt}`
const phaseKey = ({ begunAt }: TaskState, index: number): string => `phase ${index} ${begunAt}`

const parts = (content: string): readonly object[] => [{ type: 'text', content }]

const handoffSpan = ({ index, record, agent }: Handoff, outerKey: string, at: string): Span => ({
  key: `handoff ${index}`,
  parent: record.parentIndex === null ? outerKey : `handoff ${record.parentIndex}`,
  name: `invoke_agent ${agent.name}`,
  start: record.startedAt ?? at,
  end: at,
  failed: record.outcome === 'failed',
  attributes: {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': agent.name,
    'gen_ai.provider.name': vendors.get(agent.provider) ?? agent.provider,
    'gen_ai.request.model': agent.model,
    'gen_ai.usage.input_tokens': record.usage.inputTokens,
    'gen_ai.usage.cache_read.input_tokens': record.usage.cachedInputTokens,
    'gen_ai.usage.output_tokens': record.usage.outputTokens,
    'baton.cost_usd': record.usage.costUsd,
    'baton.handoff.index': index,
    'baton.handoff.outcome': record.outcome,
  },
  content: {
    'gen_ai.system_instructions': JSON.stringify(parts(record.instructions)),
    'gen_ai.input.messages': JSON.stringify(
      [record, ...record.followUps].map(({ input }) => ({ role: 'user', parts: parts(input) })),
    ),
    'gen_ai.output.messages': JSON.stringify([
      {
        role: 'assistant',
        parts: parts(record.output),
        finish_reason: record.error ? 'error' : 'stop',
      },
    ]),
    'baton.error': record.error,
  },
})

const phaseSpan = (task: TaskState, phase: Phase, at: string): Span => ({
  key: phaseKey(task, phase.phaseIndex),
  parent: taskKey(task),
  name: `phase ${phase.phaseName}`,
  start: phase.startedAt > task.begunAt ? phase.startedAt : task.begunAt,
  end: at,
  failed: phase.status === 'error',
  attributes: { 'baton.phase.index': phase.phaseIndex, 'baton.phase.node': phase.nodeId },
  content: { 'baton.phase.message': phase.message, 'baton.error': phase.error },
})

/** It carries no token counts, since a backend would count those of its handoffs twice. */
const taskSpan = (task: TaskState, status: Status, at: string): Span => ({
  key: taskKey(task),
  parent: null,
  name: `invoke_workflow ${task.workflow?.name ?? 'task'}`,
  start: task.begunAt,
  end: at,
  failed: status.type === 'failed',
  attributes: {
    'gen_ai.operation.name': 'invoke_workflow',
    'gen_ai.workflow.name': task.workflow?.name ?? 'task',
    'baton.task.status': status.type,
  },
  content: {
    'baton.task.description': task.description,
    'baton.error': status.type === 'failed' ? status.message : null,
  },
})

const endedBy = (task: TaskState, { fact, at }: TaskEntry): readonly Span[] => {
  if (fact.type === 'HandoffClosed' || fact.type === 'NodeStopped') {
    const handoff = findHandoff(task, fact.handoffIndex)
    if (!handoff) return []
    const { phaseIndex } = handoff
    return [
      handoffSpan(handoff, phaseIndex === null ? taskKey(task) : phaseKey(task, phaseIndex), at),
    ]
  }
  if (fact.type === 'StatusChanged')
    return task.endedAt === at && hasEnded(fact.status) ? [taskSpan(task, fact.status, at)] : []
  const phases =
    fact.type === 'TaskSettled'
      ? (task.workflow?.steps ?? []).map(({ failed, phase }) => (failed ? null : phase))
      : [fact.type === 'Journaled' ? findPhase(task, fact.phaseIndex) : null]
  return phases.flatMap((phase) => (phase?.completedAt === at ? phaseSpan(task, phase, at) : []))
}

/** `task` includes the entries. A fork or an import begins with entries whose spans were sent before. */
export const spansOf = (task: TaskState, entries: readonly TaskEntry[]): readonly Span[] =>
  entries[0]?.seq === 1 ? [] : entries.flatMap((entry) => endedBy(task, entry))
