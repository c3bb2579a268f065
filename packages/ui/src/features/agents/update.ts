import type { AgentDefinition, AgentInfo } from '@baton/shared'
import { failAction, hasSucceeded, startAction, type HasAction } from '../../core/action.js'
import { call, fromResult, isReply, loading, valueOf } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, Remote, Update } from '../../core/index.js'
import type { ReplyTo } from '../../core/update.js'
import { loadAgents } from './choices.js'

/** Agents are files, which an editor may change at any time. */
const RELOAD_MS = 3000

export type AgentField = Exclude<keyof AgentDraft, 'original' | 'isNew'>
type ListField = 'tools' | 'disallowedTools' | 'command'

/** The form's fields are all text. A list has one item a line, and null is a blank text. */
export interface AgentDraft extends Readonly<Record<keyof AgentDefinition, string>> {
  /** The agent that is being edited or duplicated. */
  readonly original: AgentInfo | null
  readonly isNew: boolean
}

export const needsCommand = (provider: string): boolean =>
  ['command', 'acp', 'event-stream'].includes(provider)

const toDraft = (agent: AgentInfo | null, isNew: boolean): AgentDraft => ({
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
const listOf = (draft: AgentDraft, field: ListField): readonly string[] | null => {
  const original = draft.original?.[field]
  if (original?.join('\n') === draft[field]) return original
  const separator = field === 'command' ? '\n' : /\n|,(?![^(]*\))/
  const pieces = draft[field].split(separator)
  const items = pieces.map((item) => item.trim()).filter(Boolean)
  return items.length > 0 ? items : null
}

const fromDraft = (draft: AgentDraft): Omit<AgentDefinition, 'name'> => ({
  description: draft.description,
  instructions: draft.instructions,
  provider: draft.provider || null,
  model: draft.model.trim() || null,
  tools: listOf(draft, 'tools'),
  disallowedTools: listOf(draft, 'disallowedTools'),
  command: needsCommand(draft.provider) ? listOf(draft, 'command') : null,
  fallback: draft.fallback || null,
})

export interface Model extends HasAction {
  /** Blank for the repository that the server runs in. */
  readonly repo: string
  readonly catalog: Remote<ReplyTo<'listAgents'>>
  readonly requestedAtMs: number
  readonly draft: AgentDraft | null
  /** The name of the agent whose deletion is to be confirmed. */
  readonly deleting: string | null
}

export const init = { repo: '', catalog: loading, requestedAtMs: 0, draft: null, deleting: null }

const queryOf = ({ repo }: Model): { repo?: string } => (repo ? { repo } : {})

const edit = (model: Model, draft: AgentDraft): Update<Model> => [
  { ...model, draft, action: null },
  [{ type: 'Focus', id: draft.isNew ? 'agent-name' : 'agent-description' }],
]

const save = (model: Model, draft: AgentDraft): Update<Model> => {
  const name = draft.name.trim()
  if (name === '') return failAction(model, 'putAgent', 'Give the agent a name.')
  const agents = valueOf(model.catalog)?.items ?? []
  if (draft.isNew && agents.some((it) => it.name.toLowerCase() === name.toLowerCase())) {
    const detail = `There is already an agent named "${name}". Edit it, or choose another name.`
    return failAction(model, 'putAgent', detail)
  }
  const query = { ...queryOf(model), copyOf: draft.isNew ? draft.original?.name : undefined }
  return startAction(model, call('putAgent', { params: { name }, query, body: fromDraft(draft) }))
}

export const handlers = {
  ChoseRepo: (_, { repo }: { repo: string }) => [
    { repo, catalog: loading, deleting: null },
    [loadAgents(repo)],
  ],
  ClickedNew: (model) => edit(model, toDraft(null, true)),
  ClickedEdit: (model, { agent }: { agent: AgentInfo }) => edit(model, toDraft(agent, false)),
  ClickedDuplicate: (model, { agent }: { agent: AgentInfo }) => edit(model, toDraft(agent, true)),
  Typed: ({ draft }, { field, text }: { field: AgentField; text: string }) => [
    { draft: draft && { ...draft, [field]: text } },
    [],
  ],
  Discarded: () => [{ draft: null }, []],
  Submitted: (model) => (model.draft ? save(model, model.draft) : [model, []]),
  ClickedDelete: (_, { name }: { name: string | null }) => [{ deleting: name }, []],
  ConfirmedDelete: (model) => {
    if (model.deleting === null) return [model, []]
    const params = { name: model.deleting }
    return startAction(model, call('deleteAgent', { params, query: queryOf(model) }))
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive: Receiver<Model> = (model, msg) => {
  const reload = [loadAgents(model.repo)]
  // The settings name the default provider, which the list shows beside the agents that use it.
  if (msg.type === 'Connected' || isReply(msg, 'putSettings')) return [{}, reload]
  if (msg.type === 'Ticked' && msg.nowMs - model.requestedAtMs >= RELOAD_MS)
    return [{ requestedAtMs: msg.nowMs }, reload]
  if (isReply(msg, 'putAgent'))
    return [hasSucceeded(model, msg, 'putAgent') ? { draft: null } : {}, reload]
  if (isReply(msg, 'deleteAgent'))
    return [hasSucceeded(model, msg, 'deleteAgent') ? { deleting: null } : {}, reload]
  if (isReply(msg, 'listAgents') && (msg.request.query?.repo ?? '') === model.repo)
    return [{ catalog: fromResult(msg.result) }, []]
  return [{}, []]
}
