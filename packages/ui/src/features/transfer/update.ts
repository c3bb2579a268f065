import { startAction } from '../../core/action.js'
import { call, isReply, type RuntimeMsg, type Update } from '../../core/update.js'
import type { TaskModel } from '../tasks/live-task.js'

export type Msg = { readonly type: 'ClickedExport' | 'ClickedReport' }

export const update = (model: TaskModel, msg: Msg): Update<TaskModel> => {
  const params = { id: model.id }
  switch (msg.type) {
    case 'ClickedExport':
      return startAction(model, call('exportTask', { params }))
    case 'ClickedReport':
      return startAction(model, call('report', { params }))
  }
}

export const receive = (model: TaskModel, msg: RuntimeMsg): Update<TaskModel> => {
  const save = (extension: string, text: string): Update<TaskModel> => [
    model,
    [{ type: 'SaveFile', filename: `baton-${model.id.slice(0, 8)}.${extension}`, text }],
  ]
  if (isReply(msg, 'exportTask') && msg.result._tag === 'Right')
    return save('json', JSON.stringify(msg.result.right))
  if (isReply(msg, 'report') && msg.result._tag === 'Right')
    return save('md', msg.result.right.markdown)
  return [model, []]
}
