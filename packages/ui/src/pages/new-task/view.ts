import { html, nothing } from 'lit'
import { failure, filePicker, handleSubmit, icon, textArea } from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import { fileChip, handlePaste } from '../../features/attachments/view.js'
import { repoFields, repoStatus } from '../../features/repositories/view-picker.js'
import type { Model, Msg } from './update.js'

export const newTaskView = ({ model, context, send }: ViewProps<Model, Msg>): View => {
  const add = (files: readonly File[]): void => send({ type: 'AddedFiles', files })
  return html`<form
    class="narrow stack"
    @submit=${handleSubmit(() => send({ type: 'Submitted' }))}
    @paste=${handlePaste(add)}
  >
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
    ${repoFields({ model, context, send })}
    <div class="row">
      <button class="primary" ?disabled=${model.saving}>
        ${model.saving ? icon('spinner') : nothing} Create task
      </button>
      <a href="/">Back to the board</a>
    </div>
    ${repoStatus(model, context)}
    ${model.repoInfo?.type === 'failed' && model.repoInfo.detail === model.failure ? nothing : failure(model.failure)}
  </form>`
}
