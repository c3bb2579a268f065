// Converts between the agent form, whose fields are all text, and what the server takes.
import type { AgentDefinition, AgentInfo } from '@baton/shared'

export type AgentField = Exclude<keyof AgentDraft, 'original' | 'isNew'>

/** A list is a text with one item a line, and null is a blank text. */
export interface AgentDraft extends Readonly<Record<keyof AgentDefinition, string>> {
  /** The agent that is being edited or duplicated. */
  readonly original: AgentInfo | null
  readonly isNew: boolean
}

export const needsCommand = (provider: string): boolean =>
  ['command', 'acp', 'event-stream'].includes(provider)

export const toDraft = (agent: AgentInfo | null, isNew: boolean): AgentDraft => ({
  original: agent,
  isNew,
  name: agent ? agent.name + (isNew ? '-copy' : '') : '',
  description: agent?.description ?? '',
  instructions: agent?.instructions ?? '',
  provider: agent && !agent.usesDefaultProvider ? agent.provider : '',
  model: agent?.model ?? '',
  tools: agent?.tools?.join('\n') ?? '',
  disallowedTools: agent?.disallowedTools?.join('\n') ?? '',
  command: agent?.command?.join('\n') ?? '',
  fallback: agent?.fallback ?? '',
})

/** An unedited list is kept as it was, because a blank field cannot tell `[]` from null. */
const listOf = (
  draft: AgentDraft,
  field: 'tools' | 'disallowedTools' | 'command',
): readonly string[] | null => {
  const original = draft.original?.[field]
  if (original?.join('\n') === draft[field]) return original
  const pieces =
    field === 'command' ? draft[field].split('\n') : draft[field].split(/\n|,(?![^(]*\))/)
  const items = pieces.map((item) => item.trim()).filter(Boolean)
  return items.length > 0 ? items : null
}

export const fromDraft = (draft: AgentDraft): Omit<AgentDefinition, 'name'> => ({
  description: draft.description,
  instructions: draft.instructions,
  provider: draft.provider || null,
  model: draft.model.trim() || null,
  tools: listOf(draft, 'tools'),
  disallowedTools: listOf(draft, 'disallowedTools'),
  command: needsCommand(draft.provider) ? listOf(draft, 'command') : null,
  fallback: draft.fallback || null,
})
