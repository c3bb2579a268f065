import type { AgentDefinition } from '@baton/shared'
import { modelOf } from './model-name.js'
import { findProvider } from './registry.js'

const toolsNote = (provider: string): string | null => {
  if (provider === 'claude-code') return null
  return findProvider(provider)?.known || provider === 'acp'
    ? `${provider} cannot enforce this agent's tools. Baton applies them only to what the program asks permission for.`
    : `${provider} cannot enforce this agent's tools. The program can do anything that you can.`
}

const modelNote = (provider: string, model: string): string | null => {
  if (/^inherit$/i.test(model)) return null
  if (!findProvider(provider)?.known)
    return `The model "${model}" is not passed on. Put it in the command.`
  return modelOf({ model, provider }) === null
    ? `"${model}" is a Claude model, so ${provider} uses its own default.`
    : null
}

/** What a provider will not honour of an agent's file, for the user to know beforehand. */
export const notesFor = (
  { tools, disallowedTools, model }: AgentDefinition,
  provider: string,
): readonly string[] =>
  [(tools ?? disallowedTools) && toolsNote(provider), model && modelNote(provider, model)].flatMap(
    (note) => note || [],
  )
