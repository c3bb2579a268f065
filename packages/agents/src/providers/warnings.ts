import type { AgentDefinition } from '@baton/shared'
import { modelOf } from '../turn/model-name.js'
import { findProvider } from './registry.js'

const toolsWarning = (provider: string): string | null => {
  if (provider === 'claude-code') return null
  return findProvider(provider)?.vendor || provider === 'acp'
    ? `${provider} cannot enforce this agent's tools. Baton applies them only to what the program asks permission for.`
    : `${provider} cannot enforce this agent's tools. The program can do anything that you can.`
}

const modelWarning = (provider: string, model: string): string | null => {
  if (/^inherit$/i.test(model)) return null
  if (!findProvider(provider)?.vendor)
    return `The model "${model}" is not passed on. Put it in the command.`
  return modelOf({ model, provider }) === null
    ? `"${model}" is a Claude model, so ${provider} uses its own default.`
    : null
}

/** The settings of an agent that its provider will ignore, for the user to know beforehand. */
export const warningsFor = (agent: AgentDefinition, provider: string): readonly string[] =>
  [
    (agent.tools ?? agent.disallowedTools) && toolsWarning(provider),
    agent.model && modelWarning(provider, agent.model),
  ].flatMap((warning) => warning || [])
