import { startAction } from '../../core/action.js'
import { call, type Update } from '../../core/update.js'
import type { TaskModel } from '../tasks/live-task.js'

export type Model = Pick<TaskModel, 'id' | 'action'>

export type Msg = { readonly type: 'ClickedCancel' }

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'ClickedCancel':
      return startAction(model, call('cancelTask', { params: { id: model.id } }))
  }
}
