// How the user's choice of a model applies to an agent. The server and the page both decide it here.
import type { Agent } from './records/agent.js'
import type { ModelChoice } from './records/program.js'

type Settings = Partial<Omit<ModelChoice, 'agentName'>>

export const hasSameSettings = (a: Settings, b: Settings): boolean =>
  a.provider === b.provider && a.model === b.model && a.effort === b.effort

/** An agent's own model is for its own provider, and its own effort for its own model. */
export const withChoice = (agent: Agent, choice: ModelChoice | null): Agent => {
  if (choice?.agentName !== agent.name) return agent
  const provider = choice.provider ?? agent.provider
  const model = choice.model ?? (provider === agent.provider ? agent.model : null)
  const isOwnModel = provider === agent.provider && model === agent.model
  return { ...agent, provider, model, effort: choice.effort ?? (isOwnModel ? agent.effort : null) }
}
