import { finishAction } from '../../core/action.js'
import { embed, receiveAll, type RuntimeMsg, type Update } from '../../core/update.js'
import * as Agents from '../../features/agents/update.js'
import * as Settings from '../../features/settings/update.js'

export type Model = Agents.Model & Settings.Model

export type Msg =
  | { readonly type: 'Agents'; readonly msg: Agents.Msg }
  | { readonly type: 'Settings'; readonly msg: Settings.Msg }

export const init: Model = { ...Agents.init, ...Settings.init, action: null }

export const keepDrafts = ({ repo, draft }: Model): Model => ({ ...init, repo, draft })

export const update = (model: Model, { type, msg }: Msg): Update<Model> =>
  embed<Model>(model, type === 'Agents' ? Agents.update(model, msg) : Settings.update(model, msg))

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveAll(model, msg, [Agents.receive, Settings.receive, finishAction])
