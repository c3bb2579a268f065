import { finishAction, receiveAll, updateWith } from '../../core/index.js'
import type { RuntimeMsg, Update } from '../../core/index.js'
import * as Agents from '../../features/agents/update.js'
import * as Settings from '../../features/settings/update.js'

export type Model = Agents.Model & Settings.Model
export type Msg = Agents.Msg | Settings.Msg

export const init: Model = { ...Agents.init, ...Settings.init, action: null }

export const keepDrafts = ({ repo, draft }: Model): Model => ({ ...init, repo, draft })

export const update = updateWith<Model>(Agents.handlers, Settings.handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveAll(model, msg, [Agents.receive, Settings.receive, finishAction])
