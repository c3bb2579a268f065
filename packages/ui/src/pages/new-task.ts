import { html, nothing } from 'lit'
import { failure, filePicker, handleSubmit, icon, textArea } from '../controls/index.js'
import { call, isReply, receiveAll, taskPath, updateWith } from '../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update, Upload, View, ViewProps } from '../core/index.js'
import { fileChip, handlePaste, nameUploads } from '../features/attachments/attachments.js'
import * as Picker from '../features/repositories/picker.js'

export interface Model extends Picker.Model {
  readonly description: string
  readonly uploads: readonly Upload[]
  /** True from the submit until the task's files have been uploaded. */
  readonly saving: boolean
}

export const init: Model = { ...Picker.init, description: '', uploads: [], saving: false }

export const keepDrafts = (model: Model): Model =>
  model.saving ? init : { ...model, picker: null }

const handlers = {
  TypedDescription: (_, { text }: { text: string }) => [{ description: text }, []],
  AddedFiles: ({ uploads }, { files }: { files: readonly File[] }) => [
    { uploads: [...uploads, ...nameUploads(files, uploads)] },
    [],
  ],
  RemovedFile: ({ uploads }, { filename }: { filename: string }) => [
    { uploads: uploads.filter((it) => it.filename !== filename) },
    [],
  ],
  Submitted: ({ saving, description, repo, baseBranch }) => {
    const body = { description, repo: repo?.trim() || null, baseBranch: baseBranch || null }
    return saving ? [{}, []] : [{ saving: true, failure: null }, [call('createTask', { body })]]
  },
} satisfies Handlers<Model>

type Msg = MsgOf<typeof handlers | typeof Picker.handlers>

export const update = updateWith<Model>(handlers, Picker.handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected' && model.repo === null)
    return [model, [{ type: 'Focus', id: 'description' }]]
  if (msg.type === 'Uploaded' && model.saving)
    return [model, [{ type: 'Navigate', path: taskPath(msg.taskId) }]]
  if (!isReply(msg, 'createTask')) return receiveAll(model, msg, [Picker.receive])
  return msg.result._tag === 'Left'
    ? [{ ...model, saving: false, failure: msg.result.left.detail }, []]
    : [model, [{ type: 'Upload', taskId: msg.result.right.id, uploads: model.uploads }]]
}

export const view = ({ model, context, send }: ViewProps<Model, Msg>): View => {
  const add = (files: readonly File[]): void => send({ type: 'AddedFiles', files })
  const submit = handleSubmit(() => send({ type: 'Submitted' }))
  return html`<form class="narrow stack" @submit=${submit} @paste=${handlePaste(add)}>
    <h1>New task</h1>
    ${textArea({
      id: 'description',
      label: 'Description',
      placeholder: 'What should be done? You can paste images here.',
      value: model.description,
      rows: 7,
      required: true,
      onInput: (text) => send({ type: 'TypedDescription', text }),
    })}
    <div class="row">
      ${filePicker(add, 'Attach files')}
      ${model.uploads.map(({ filename, file }) => fileChip(filename, filename, file.size, () => send({ type: 'RemovedFile', filename })))}
    </div>
    ${Picker.view({ model, context, send })}
    <div class="row">
      <button class="primary" ?disabled=${model.saving}>
        ${model.saving ? icon('spinner') : nothing} Create task
      </button>
      <a href="/">Back to the board</a>
    </div>
    ${Picker.statusView(model, context)}
    ${model.repoInfo?.type === 'failed' && model.repoInfo.detail === model.failure ? nothing : failure(model.failure)}
  </form>`
}
