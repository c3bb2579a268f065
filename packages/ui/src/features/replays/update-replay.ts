// One replay. It has no events of its own, so it is read again for as long as it runs.
import type { Replay } from '@baton/shared'
import {
  call,
  finishAction,
  fromResult,
  isReply,
  loaded,
  loading,
  startAction,
  successOf,
  updateWith,
  valueOf,
} from '../../core/index.js'
import type { Handlers, HasAction, MsgOf, Remote, RuntimeMsg, Update } from '../../core/index.js'

export interface Model extends HasAction {
  readonly id: string
  readonly replay: Remote<Replay>
  readonly asksToDelete: boolean
}

export const init = (id: string): Model => ({
  id,
  action: null,
  replay: loading,
  asksToDelete: false,
})

const handlers = {
  ClickedCancel: (model) => startAction(model, call('cancelReplay', { params: { id: model.id } })),
  ToggledDelete: ({ asksToDelete }) => [{ asksToDelete: !asksToDelete }, []],
  ConfirmedDelete: (model) =>
    startAction(model, call('deleteReplay', { params: { id: model.id } })),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

export const receive = (before: Model, msg: RuntimeMsg): Update<Model> => {
  const [model] = finishAction(before, msg)
  const known = valueOf(model.replay)
  if (msg.type === 'Connected' || (msg.type === 'Ticked' && known?.state === 'running'))
    return [model, [call('getReplay', { params: { id: model.id } })]]
  if (successOf(msg, 'deleteReplay'))
    return [init(model.id), [{ type: 'Navigate', path: '/replays' }]]
  const replay = successOf(msg, 'getReplay') ?? successOf(msg, 'cancelReplay')
  if (replay) return [{ ...model, replay: loaded(replay) }, []]
  return [
    isReply(msg, 'getReplay') && !known ? { ...model, replay: fromResult(msg.result) } : model,
    [],
  ]
}
