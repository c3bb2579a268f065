import { call, fromResult, isReply, loading } from '../../core/index.js'
import type { Remote, RuntimeMsg, Update } from '../../core/index.js'
import type { ReplyTo } from '../../core/update.js'

const RELOAD_MS = 2000

export interface Model {
  readonly workers: Remote<ReplyTo<'listWorkers'>>
  readonly requestedAtMs: number
}

export const init: Model = { workers: loading, requestedAtMs: 0 }

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [model, [call('listWorkers', {})]]
  if (msg.type === 'Ticked' && msg.nowMs - model.requestedAtMs >= RELOAD_MS)
    return [{ ...model, requestedAtMs: msg.nowMs }, [call('listWorkers', {})]]
  return [isReply(msg, 'listWorkers') ? { ...model, workers: fromResult(msg.result) } : model, []]
}
