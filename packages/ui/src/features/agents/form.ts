// An agent as the fields of a form.
import { AgentInfo, type AgentDefinition } from '@baton/shared'
import { list, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'

/** A list has one item a line, and null is a blank text. */
export const AgentDraft = struct({
  /** The agent that is being edited or duplicated. */
  original: nullable(AgentInfo),
  isNew: t.boolean,
  name: t.string,
  description: t.string,
  instructions: t.string,
  provider: t.string,
  model: t.string,
  tools: t.string,
  disallowedTools: t.string,
  command: t.string,
  /** In place of `command`, where an argument is not one plain line. Each then has a field of its own. */
  arguments: nullable(list(t.string)),
  fallback: t.string,
})
export type AgentDraft = t.TypeOf<typeof AgentDraft>

export type AgentField = keyof AgentDefinition
type ListField = 'tools' | 'disallowedTools' | 'command'

const isPlainLine = (text: string): boolean =>
  text !== '' && text === text.trim() && !/[\r\n]/.test(text)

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
  arguments: agent?.command?.every(isPlainLine) === false ? agent.command : null,
  fallback: agent?.fallback ?? '',
})

/** An unedited list is kept as it was, because a blank field cannot tell `[]` from null. */
const listOf = (draft: AgentDraft, field: ListField): readonly string[] | null => {
  const original = draft.original?.[field]
  if (original?.join('\n') === draft[field]) return original
  const separator = field === 'command' ? '\n' : /\n|,(?![^(]*\))/
  const pieces = draft[field].split(separator)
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
  command: needsCommand(draft.provider) ? (draft.arguments ?? listOf(draft, 'command')) : null,
  fallback: draft.fallback || null,
})
