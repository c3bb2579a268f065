// The ETag of each thing that a PUT replaces. It follows from the content, so a client can work it out too.
import type { AgentInfo } from './records/agent.js'
import type { Plan } from './records/plan.js'
import type { Settings } from './records/server.js'
import { fingerprint } from './text.js'

const etagOf = (...values: readonly unknown[]): string => `"${fingerprint(JSON.stringify(values))}"`

export const agentEtag = (agent: AgentInfo): string => {
  const { description, instructions, model, tools, disallowedTools, command, fallback } = agent
  const provider = agent.usesDefaultProvider ? null : agent.provider
  return etagOf(
    description,
    instructions,
    provider,
    model,
    tools,
    disallowedTools,
    command,
    fallback,
  )
}

/** A task without a plan has an ETag too, so that a first plan cannot replace another first plan. */
export const planEtag = (plan: Plan | null): string =>
  etagOf(
    plan?.summary,
    plan?.requirements,
    plan?.steps,
    plan?.acceptanceCriteria,
    plan?.assignedAgent,
  )

export const settingsEtag = ({
  defaultProvider,
  silenceSeconds,
  budget,
  notify,
}: Settings): string => {
  const { maxHandoffs, maxTokens, maxCostUsd, maxMinutes } = budget
  const limits = [maxHandoffs, maxTokens, maxCostUsd, maxMinutes]
  return etagOf(defaultProvider, silenceSeconds, ...limits, notify ?? null)
}
