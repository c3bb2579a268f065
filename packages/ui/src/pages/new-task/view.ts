import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { ref } from 'lit/directives/ref.js'
import {
  button,
  checkbox,
  failure,
  filePicker,
  handleInput,
  handleSubmit,
  icon,
  isComposing,
  takeFocus,
} from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import { chosenAgent } from '../../features/agents/choices.js'
import { programsNote } from '../../features/agents/programs-note.js'
import { fileChip, handlePaste } from '../../features/attachments/attachments.js'
import { issuesButton, issuesView } from '../../features/forge/view-issues.js'
import { pickerView } from '../../features/models/view-picker.js'
import { accessRadios } from '../../features/permissions/view-access.js'
import { repoFields, repoStatus } from '../../features/repositories/view-picker.js'
import {
  landCheckbox,
  launchDetails,
  optionsButton,
  runnerSelect,
} from '../../features/runs/view-launch.js'
import { DESCRIPTION, isBlank, setupOf, type Model, type Msg } from './update.js'
import { afterToSend, afterView } from '../../features/dependencies/choose-after.js'

export const view = (given: ViewProps<Model, Msg>): View => {
  const { model, context, send } = given
  const props = { ...given, task: setupOf(model) }
  const add = (files: readonly File[]): void => send({ type: 'AddedFiles', files })
  const start = (): void => send({ type: 'Submitted', starts: true })
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return
    event.preventDefault()
    start()
  }
  const isSaid = model.repoInfo?.type === 'failed' && model.repoInfo.detail === model.failure
  return html`<form
    class="narrow stack new-task-form"
    @submit=${handleSubmit(start)}
    @paste=${handlePaste(add)}
  >
    <h1>New task</h1>
    ${programsNote(context)}
    <div class="card stack start-box">
      <textarea
        id=${DESCRIPTION}
        aria-label="Description"
        placeholder="What should be done? Enter starts it, and Shift+Enter breaks a line. You can paste images, or an issue's address."
        rows="5"
        ?required=${isBlank(model)}
        .value=${live(model.description)}
        @input=${handleInput((text) => send({ type: 'TypedDescription', text }))}
        @keydown=${onKey}
        ${ref(takeFocus)}
      ></textarea>
      ${model.uploads.length > 0 ? html`<div class="row">${model.uploads.map(({ filename, file }) => fileChip(filename, filename, file.size, () => send({ type: 'RemovedFile', filename })))}</div>` : nothing}
      ${issuesView(given)}
      <div class="row pickers">
        ${runnerSelect(props)}
        ${model.workflowName ? nothing : pickerView(props, { agentName: chosenAgent(model, props.task) })}
      </div>
      <div class="row">
        ${filePicker(add, 'Attach files')} ${issuesButton(given)} ${optionsButton(props)}
        <span class="row push">
          ${landCheckbox(props)}
          ${checkbox('Plan first', model.plansFirst, () => send({ type: 'ToggledPlanning' }))}
          ${button('Create task', () => send({ type: 'Submitted', starts: false }), { disabled: model.saving !== null || isBlank(model) })}
          <button class="primary" aria-disabled=${model.saving !== null}>
            ${model.saving ? icon('spinner') : nothing} ${model.plansFirst ? 'Plan it' : 'Start'}
          </button>
        </span>
      </div>
      ${launchDetails(props, { withPrompt: false })}
      ${model.optionsOpen || afterToSend(model).length > 0 ? afterView(given) : nothing}
    </div>
    ${isSaid ? nothing : failure(model.failure)} ${repoFields(given)} ${repoStatus(model, context)}
    ${accessRadios(props)}
  </form>`
}
