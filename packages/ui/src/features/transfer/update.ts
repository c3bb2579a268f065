import { call, isReply, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'

export const handlers = {
  ClickedExport: (model) => startAction(model, call('exportTask', { params: { id: model.id } })),
  ClickedReport: (model) => startAction(model, call('report', { params: { id: model.id } })),
} satisfies Handlers<TaskModel>

export type Msg = MsgOf<typeof handlers>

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
