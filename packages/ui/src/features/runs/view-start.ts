import type { Task } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { button, handleSubmit, icon } from '../../controls/index.js'
import { valueOf, type Context, type MsgOf, type TaskProps, type View } from '../../core/index.js'
import { chosenAgent, recipientName } from '../agents/choices.js'
import type * as Picker from '../models/picker.js'
import { pickerView } from '../models/view-picker.js'
import type * as Access from '../permissions/access.js'
import { accessRadios } from '../permissions/view-access.js'
import { isQueued } from '../tasks/status.js'
import type * as Launch from './launch.js'
import * as Start from './start.js'
import { landCheckbox, launchDetails, optionsButton, runnerSelect } from './view-launch.js'

type Feature = typeof Access | typeof Launch | typeof Picker | typeof Start
type Props = TaskProps<Start.Model, MsgOf<Feature['handlers']>>

/** The program and the model are picked below the message box. */
export const startView = (props: Props): View => {
  const { model, task, send } = props
  if (!Start.showsStart(model, task)) return nothing
  const isFirst = Start.isFirstStart(task)
  const agentName = chosenAgent(model, task)
  const hasOwnPicker = !model.workflowName && agentName !== recipientName(model, task)
  const submit = handleSubmit(() => send({ type: 'ClickedStart' }))
  return html`<form id=${Start.START_FORM} class="card stack" aria-label="Start" @submit=${submit}>
    <div class="row end">
      ${runnerSelect(props)}
      ${actionButton(props, { label: isFirst ? 'Start' : 'Start afresh', route: 'startTask', look: 'primary' })}
      ${optionsButton(props)} ${landCheckbox(props)}
      ${isFirst ? nothing : button('Discard', () => send({ type: 'DiscardedStart' }), { look: 'quiet push' })}
    </div>
    ${hasOwnPicker ? pickerView(props, { agentName }) : nothing} ${accessRadios(props)}
    ${launchDetails(props, { withPrompt: true })} ${actionFailure(model, 'startTask')}
  </form>`
}

export const queuedNotice = (task: Task, context: Context): View => {
  if (!isQueued(task)) return nothing
  const server = valueOf(context.server)
  const reason = server?.hasWorkers
    ? 'It waits for a free worker.'
    : `Baton runs at most ${plural(server?.maxAgents ?? 1, 'agent')} at once.`
  return html`<p class="note appears-late">${icon('clock')} Queued. ${reason}</p>`
}
