import { startAction } from '../../core/action.js'
import { call, isReply, type Cmd, type RuntimeMsg, type Update } from '../../core/update.js'
import type { TaskModel } from './live-task.js'

export interface Model extends TaskModel {
  readonly confirmingDelete: boolean
}

export type Msg = { readonly type: 'ToggledDelete' | 'ConfirmedDelete' }

export const init = { confirmingDelete: false }

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'ToggledDelete':
      return [{ ...model, confirmingDelete: !model.confirmingDelete }, []]
    case 'ConfirmedDelete':
      return startAction(model, call('deleteTask', { params: { id: model.id } }))
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (!isReply(msg, 'deleteTask') || msg.result._tag === 'Left') return [model, []]
  const announce: Cmd = {
    type: 'Announce',
    text: `The task is deleted. ${msg.result.right.detail}`,
  }
  return [model, [announce, { type: 'Navigate', path: '/' }]]
}
