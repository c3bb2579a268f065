// Between what the forms hold, which is all text, and what the server takes.
import type { AgentDefinition, AgentInfo, Settings } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { numberIn, readBudget } from '../../app/budget-form.js'
import type { AgentDraft, SettingsDraft } from './model.js'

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

/** A list that was not edited stays as it was, even one that lines cannot show, such as `[]`. */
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

const textOf = (value: number | null): string => value?.toString() ?? ''

export const toSettingsDraft = ({
  defaultProvider,
  silenceSeconds,
  budget,
}: Settings): SettingsDraft => ({
  defaultProvider: defaultProvider ?? '',
  silenceMinutes: textOf(silenceSeconds / 60),
  budget: {
    maxHandoffs: textOf(budget.maxHandoffs),
    maxTokens: textOf(budget.maxTokens),
    maxCostUsd: textOf(budget.maxCostUsd),
    maxMinutes: textOf(budget.maxMinutes),
  },
})

export const fromSettingsDraft = (draft: SettingsDraft): E.Either<string, Settings> => {
  const budget = readBudget(draft.budget)
  const minutes = numberIn(draft.silenceMinutes) ?? 0
  if (E.isLeft(budget)) return budget
  return minutes > 0
    ? E.right({
        defaultProvider: draft.defaultProvider || null,
        budget: budget.right,
        silenceSeconds: minutes * 60,
      })
    : E.left('The minutes of silence must be a number above 0.')
}
