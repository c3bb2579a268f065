import type { Task } from '@baton/shared'
import { html, nothing } from 'lit'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import * as Questions from '../../features/chat/view-questions.js'
import * as Models from '../../features/models/choice.js'
import type * as Picker from '../../features/models/picker.js'
import { pickerView } from '../../features/models/view-picker.js'
import { permissionView } from '../../features/permissions/view-permission.js'
import { resumeView } from '../../features/runs/view-resume.js'
import { attachedCard } from '../../features/terminal/view-attach.js'
import type { CardMsg, handlers, Model } from './attention.js'

type Props = TaskProps<Model & Models.Model, MsgOf<typeof handlers | typeof Picker.handlers>>

/** The agent that a resume goes on with. A workflow keeps its agents' models. */
const resumedAgent = ({ openHandoffs, talkingTo, workflow }: Task): string | undefined =>
  workflow ? undefined : (openHandoffs.at(-1) ?? talkingTo)?.agentName

export const attentionView = (props: Props): View => {
  const { task } = props
  const { status, permissions } = task
  const model = { ...props.model.attention, agents: props.model.agents }
  const card = { ...props, model, send: (msg: CardMsg) => props.send({ type: 'UsedCard', msg }) }
  if (status.type === 'awaiting_input' || permissions[0])
    return html`${Questions.view(card)}
    ${permissions[0] ? permissionView(card, permissions[0]) : nothing}`
  if (status.type === 'waiting' && status.reason === 'attached') return attachedCard(card)
  // These have cards of their own.
  if (
    status.type === 'waiting' &&
    ['landing', 'dependency', 'pull_request'].includes(status.reason)
  )
    return nothing
  const agentName = resumedAgent(task)
  const picker = agentName ? pickerView(props, { agentName }) : nothing
  const choice = agentName ? Models.choiceToSend(props.model, task, { agentName }) : {}
  return resumeView({ ...card, picker, choice })
}
