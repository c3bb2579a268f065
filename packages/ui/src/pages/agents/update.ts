import { act, refuseAction, settle } from '../../app/action.js'
import { call, type Cmd, type Reply, type Update } from '../../app/commands.js'
import { fromResult, loading, mapRemote, valueOf } from '../../app/remote.js'
import { fromDraft, fromSettingsDraft, toDraft, toSettingsDraft } from './drafts.js'
import type { Msg } from './messages.js'
import type { AgentDraft, Model } from './model.js'

/** Agents are files, which an editor may change at any time. */
const RELOAD_MS = 3000

export const init: Model = {
  repo: '',
  catalog: loading,
  loadedAtMs: 0,
  draft: null,
  deleting: null,
  settings: loading,
  settingsSaved: false,
  action: null,
}

const queryOf = ({ repo }: Model): { repo?: string } => (repo ? { repo } : {})

const load = (model: Model): Cmd => call('listAgents', { query: queryOf(model) })

const edit = (model: Model, draft: AgentDraft): Update<Model> => [
  { ...model, draft, action: null },
  [{ type: 'Focus', id: draft.isNew ? 'agent-name' : 'agent-description' }],
]

const save = (model: Model, draft: AgentDraft): Update<Model> => {
  const name = draft.name.trim()
  const isTaken = valueOf(model.catalog)?.items.some(
    (it) => it.name.toLowerCase() === name.toLowerCase(),
  )
  if (name === '') return refuseAction(model, 'putAgent', 'Give the agent a name.')
  return draft.isNew && isTaken
    ? refuseAction(
        model,
        'putAgent',
        `There is already an agent named "${name}". Edit it, or choose another name.`,
      )
    : act(
        model,
        call('putAgent', {
          params: { name },
          query: { ...queryOf(model), copyOf: draft.isNew ? draft.original?.name : undefined },
          body: fromDraft(draft),
        }),
      )
}

const onReply = (model: Model, reply: Reply): Update<Model> => {
  switch (reply.route) {
    case 'listAgents':
      return [
        (reply.request.query?.repo ?? '') === model.repo
          ? { ...model, catalog: fromResult(reply.result) }
          : model,
        [],
      ]
    case 'getSettings':
      return [{ ...model, settings: mapRemote(fromResult(reply.result), toSettingsDraft) }, []]
    case 'putAgent':
      return [settle(model, reply, (next) => ({ ...next, draft: null })), [load(model)]]
    case 'deleteAgent':
      return [settle(model, reply, (next) => ({ ...next, deleting: null })), [load(model)]]
    case 'putSettings':
      return [settle(model, reply, (next) => ({ ...next, settingsSaved: true })), [load(model)]]
    default:
      return [model, []]
  }
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'Connected':
      return [
        model,
        model.settings.type === 'loaded' ? [load(model)] : [load(model), call('getSettings', {})],
      ]
    case 'Ticked':
      return msg.nowMs - model.loadedAtMs < RELOAD_MS
        ? [model, []]
        : [{ ...model, loadedAtMs: msg.nowMs }, [load(model)]]
    case 'ChoseRepo': {
      const next = { ...model, repo: msg.repo, catalog: loading, deleting: null }
      return [next, [load(next)]]
    }
    case 'ClickedNew':
      return edit(model, toDraft(null, true))
    case 'ClickedEdit':
    case 'ClickedDuplicate':
      return edit(model, toDraft(msg.agent, msg.type === 'ClickedDuplicate'))
    case 'Typed':
      return [{ ...model, draft: model.draft && { ...model.draft, [msg.field]: msg.text } }, []]
    case 'Discarded':
      return [{ ...model, draft: null }, []]
    case 'Submitted':
      return model.draft ? save(model, model.draft) : [model, []]
    case 'ClickedDelete':
      return [{ ...model, deleting: msg.name }, []]
    case 'ConfirmedDelete':
      return model.deleting === null
        ? [model, []]
        : act(
            model,
            call('deleteAgent', { params: { name: model.deleting }, query: queryOf(model) }),
          )
    case 'ChangedSettings':
      return [
        {
          ...model,
          settingsSaved: false,
          settings: mapRemote(model.settings, (draft) => ({ ...draft, ...msg.change })),
        },
        [],
      ]
    case 'SubmittedSettings': {
      if (model.settings.type !== 'loaded') return [model, []]
      const read = fromSettingsDraft(model.settings.value)
      return read._tag === 'Left'
        ? refuseAction(model, 'putSettings', read.left)
        : act(model, call('putSettings', { body: read.right }))
    }
    case 'Replied':
      return onReply(model, msg)
    default:
      return [model, []]
  }
}
