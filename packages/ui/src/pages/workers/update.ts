import type { ReplyOf, Routes } from '@baton/shared'
import { call, type News, type Update } from '../../app/commands.js'
import { fromResult, loading, type Remote } from '../../app/remote.js'

const RELOAD_MS = 2000

export interface Model {
  readonly workers: Remote<ReplyOf<Routes['listWorkers']>>
  readonly askedAtMs: number
}

export const init: Model = { workers: loading, askedAtMs: 0 }

export const update = (model: Model, msg: News): Update<Model> => {
  if (msg.type === 'Connected') return [model, [call('listWorkers', {})]]
  if (msg.type === 'Ticked' && msg.nowMs - model.askedAtMs >= RELOAD_MS)
    return [{ ...model, askedAtMs: msg.nowMs }, [call('listWorkers', {})]]
  return [
    msg.type === 'Replied' && msg.route === 'listWorkers'
      ? { ...model, workers: fromResult(msg.result) }
      : model,
    [],
  ]
}
