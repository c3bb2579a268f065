import { call, isReply, startAction } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import type { TaskModel } from './live-task.js'

export const init = { confirmingDelete: false }

export type Model = TaskModel & Readonly<typeof init>

export const handlers = {
  ToggledDelete: (model) => [{ confirmingDelete: !model.confirmingDelete }, []],
  ConfirmedDelete: (model) => startAction(model, call('deleteTask', { params: { id: model.id } })),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (!isReply(msg, 'deleteTask') || msg.result._tag === 'Left') return [model, []]
  const text = `The task is deleted. ${msg.result.right.detail}`
  const announce: Cmd = { type: 'Announce', text }
  return [model, [announce, { type: 'Navigate', path: '/' }]]
}
