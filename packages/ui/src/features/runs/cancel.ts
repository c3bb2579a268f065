import { call, startAction, type Handlers } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'

export const handlers = {
  ClickedCancel: (model) => startAction(model, call('cancelTask', { params: { id: model.id } })),
} satisfies Handlers<TaskModel>
