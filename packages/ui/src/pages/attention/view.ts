import type { TaskProps, View } from '../../core/index.js'
import type { AgentList } from '../../features/agents/choices.js'
import { questionsCard } from '../../features/chat/view-questions.js'
import { permissionCard } from '../../features/permissions/view.js'
import { resumeCard } from '../../features/runs/view-resume.js'
import type { CardMsg, Model, Msg } from './update.js'

export const attentionCard = (props: TaskProps<Model & AgentList, Msg>): View => {
  const { status, permissions } = props.task
  const model = { ...props.model.attention, agents: props.model.agents }
  const card = { ...props, model, send: (msg: CardMsg) => props.send({ type: 'UsedCard', msg }) }
  if (status.type === 'awaiting_input') return questionsCard(card, status)
  return permissions[0] ? permissionCard(card, permissions[0]) : resumeCard(card)
}
