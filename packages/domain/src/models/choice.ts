// The program, model and effort that the user picks in place of an agent's own.
import type { Agent } from '@baton/shared'
import { hasSameSettings, ModelChoice, withChoice } from '@baton/shared/internal'
import { defineFact, type FactsOf } from '../stream/facts.js'
import type { Reducers } from '../stream/tables.js'

export const modelFacts = {
  ModelChosen: defineFact(
    { choice: ModelChoice },
    { history: ({ choice }) => ['model_chosen', choice] },
  ),
}

export type ModelFact = FactsOf<typeof modelFacts>

export interface ModelsState {
  readonly choice: ModelChoice | null
}

export const modelReducers: Reducers<ModelsState, ModelFact> = {
  ModelChosen: (_, { choice }) => ({ choice }),
}

export type Settings = Pick<Agent, 'provider' | 'model' | 'effort'>
/** A field that is left out stays as it was, and null goes back to the agent's own. */
export type AskedSettings = Partial<Omit<ModelChoice, 'agentName'>>

export { hasSameSettings, withChoice }

/** The choice after a request, or null if it asks for nothing. Another provider starts from its defaults. */
export const nextChoice = (
  agent: Agent,
  earlier: ModelChoice | null,
  asked: AskedSettings,
): ModelChoice | null => {
  if ([asked.provider, asked.model, asked.effort].every((it) => it === undefined)) return null
  const none = { agentName: agent.name, provider: null, model: null, effort: null }
  const before = earlier?.agentName === agent.name ? earlier : none
  const { provider = before.provider } = asked
  const kept = (provider ?? agent.provider) === (before.provider ?? agent.provider) ? before : none
  const { model = kept.model, effort = kept.effort } = asked
  return { agentName: agent.name, provider, model, effort }
}

/** Records a choice, unless there is none or it is in force already. */
export const modelChosen = (task: ModelsState, choice?: ModelChoice | null): ModelFact[] => {
  const isKnown = task.choice?.agentName === choice?.agentName
  return !choice || (task.choice && isKnown && hasSameSettings(task.choice, choice))
    ? []
    : [{ type: 'ModelChosen', choice }]
}
