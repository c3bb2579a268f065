import type { AgentInfo } from '@baton/shared'
import { agentEtag } from '@baton/shared/internal'
import { failAction, hasSucceeded, startAction, type HasAction } from '../../core/action.js'
import {
  call,
  changedMeanwhile,
  fromResult,
  isReply,
  isStaleSave,
  loading,
  rebase,
  valueOf,
} from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, Remote, Update } from '../../core/index.js'
import type { Reply, ReplyTo } from '../../core/update.js'
import { loadAgents } from './choices.js'
import { fromDraft, toDraft, type AgentDraft, type AgentField } from './form.js'

/** Agents are files, which an editor may change at any time. */
const RELOAD_MS = 3000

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
  const ifMatch = draft.isNew || !draft.original ? undefined : agentEtag(draft.original)
  return startAction(
    model,
    call('putAgent', { params: { name }, query, body: fromDraft(draft), ifMatch }),
  )
}

/** After a save that came too late, the form takes the newer values of what the user has not edited. */
const catchUp = (model: Model, draft: AgentDraft, { result }: Reply<'getAgent'>): Update<Model> => {
  if (result._tag === 'Left') {
    const isGone = result.left.status === 404
    const detail = isGone
      ? 'That agent has been deleted. Save again to make it anew.'
      : result.left.detail
    return failAction(
      { ...model, draft: isGone ? { ...draft, isNew: true, original: null } : draft },
      'putAgent',
      detail,
    )
  }
  const { form, clashes } = rebase(
    toDraft(draft.original, false),
    draft,
    toDraft(result.right, false),
  )
  return failAction(
    { ...model, draft: form },
    'putAgent',
    changedMeanwhile("the agent's file", clashes),
  )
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
  ChangedArguments: ({ draft }, { list }: { list: readonly string[] }) => [
    { draft: draft && { ...draft, arguments: list } },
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
  if (isStaleSave(msg, 'putAgent') && model.draft)
    return [{}, [call('getAgent', { params: { name: model.draft.name }, query: queryOf(model) })]]
  if (isReply(msg, 'getAgent') && model.draft) return catchUp(model, model.draft, msg)
  if (isReply(msg, 'putAgent'))
    return [hasSucceeded(model, msg, 'putAgent') ? { draft: null } : {}, reload]
  if (isReply(msg, 'deleteAgent'))
    return [hasSucceeded(model, msg, 'deleteAgent') ? { deleting: null } : {}, reload]
  if (isReply(msg, 'listAgents') && (msg.request.query?.repo ?? '') === model.repo)
    return [{ catalog: fromResult(msg.result) }, []]
  return [{}, []]
}
