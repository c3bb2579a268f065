import { nullable, optionals } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineDrafts, finishAction, receiveAll, updateWith } from '../../core/index.js'
import type { RuntimeMsg, Update } from '../../core/index.js'
import { AgentDraft } from '../../features/agents/form.js'
import * as Agents from '../../features/agents/update.js'
import * as Settings from '../../features/settings/update.js'

export type Model = Agents.Model & Settings.Model
export type Msg = Agents.Msg | Settings.Msg

export const init: Model = { ...Agents.init, ...Settings.init, action: null }

const Kept = optionals({ repo: t.string, draft: nullable(AgentDraft) })

export const drafts = defineDrafts<Model, t.TypeOf<typeof Kept>>({
  key: () => 'baton.agent',
  codec: Kept,
  blank: init,
  read: (model) => (model.draft ? model : init),
  write: (model, { draft = null, repo = '' }) => ({
    ...model,
    draft,
    repo: draft ? repo : model.repo,
  }),
})

export const update = updateWith<Model>(Agents.handlers, Settings.handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveAll(model, msg, [Agents.receive, Settings.receive, finishAction])
