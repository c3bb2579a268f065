// Why a step that has finished, or a run that has completed, is no plain success.
import { clip } from '@baton/shared/internal'
import { findHandoff, setbackOf } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import { STATUS_CHARS } from '../tasks/state.js'
import { findStep, type OpenStep, type WorkflowRun, type WorkflowsState } from './state.js'

const WARNING_CHARS = 1000

const warningAbout = ({ record }: Handoff): string | null => {
  const { agentName, outcome, error, completionReport: report } = record
  if (outcome === 'failed') return `${agentName} failed: ${error}`
  const setback = setbackOf(record)
  return setback && `${agentName} reported ${setback}: ${report?.blockedReason ?? report?.summary}`
}

/** An agent's later try at a job replaces its earlier one. A call's key begins with its job, up to a slash. */
const latestTries = (task: WorkflowsState, { calls }: OpenStep): readonly Handoff[] => {
  const tries = calls.flatMap(({ key, handoffIndex }) => {
    const handoff = findHandoff(task, handoffIndex)
    const job = key.slice(0, key.lastIndexOf('/') + 1)
    return handoff ? [[`${job} ${handoff.agent.name}`, handoff] as const] : []
  })
  return [...new Map(tries).values()]
}

const joined = (warnings: readonly (string | null)[], chars: number): string | null =>
  clip([...new Set(warnings)].filter(Boolean).join('\n'), chars) || null

/** The node's own warning, or else what its agents have reported. */
export const stepWarning = (
  task: WorkflowsState,
  step: OpenStep,
  own: string | null,
): string | null => joined(own ? [own] : latestTries(task, step).map(warningAbout), WARNING_CHARS)

/** Two subgraphs may have nodes with the same id. */
const pathOf = (task: WorkflowsState, { parent, nodeId }: OpenStep): string => {
  const outer = parent === null ? null : findStep(task, parent)
  return outer ? `${pathOf(task, outer)}\n${nodeId}` : nodeId
}

/** A step replaces what an earlier step of its node has warned of. */
export const withWarning = (
  task: WorkflowsState,
  { nodeWarnings }: WorkflowRun,
  step: OpenStep,
  warning: string | null,
): WorkflowRun['nodeWarnings'] => {
  if (warning === null && nodeWarnings.size === 0) return nodeWarnings
  const path = pathOf(task, step)
  const others = [...nodeWarnings].filter(([other]) => other !== path)
  return new Map(warning === null ? others : [...others, [path, warning]])
}

export const runWarning = ({ nodeWarnings }: WorkflowRun): string | null =>
  joined([...nodeWarnings.values()], STATUS_CHARS)
