import { startAction } from '../../core/action.js'
import { call, successOf } from '../../core/index.js'
import type { Cmd, Handlers, Receiver } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'

export const handlers = {
  ClickedExport: (model) => startAction(model, call('exportTask', { params: { id: model.id } })),
  ClickedReport: (model) => startAction(model, call('report', { params: { id: model.id } })),
} satisfies Handlers<TaskModel>

const saveFile = (filename: string, text: string): Cmd => ({ type: 'SaveFile', filename, text })

export const receive: Receiver<TaskModel> = ({ id }, msg) => {
  const name = `baton-${id.slice(0, 8)}`
  const exported = successOf(msg, 'exportTask')
  if (exported) return [{}, [saveFile(`${name}.json`, JSON.stringify(exported))]]
  const report = successOf(msg, 'report')
  return [{}, report ? [saveFile(`${name}.md`, report.markdown)] : []]
}
