import type { TaskProps, View } from '../../core/view.js'
import type { AgentList } from '../../features/agents/choices.js'
import { questionsCard } from '../../features/chat/view-questions.js'
import { permissionCard } from '../../features/permissions/view.js'
import { resumeCard } from '../../features/runs/view-resume.js'
import type { Model, Msg } from './update.js'

export const attentionCard = (props: TaskProps<Model & AgentList, Msg>): View => {
  const { model, task, send } = props
  const { status, permissions } = task
  const card = { ...props, model: { ...model.attention, agents: model.agents } }
  if (status.type === 'awaiting_input')
    return questionsCard({ ...card, send: (msg) => send({ type: 'Questions', msg }) }, status)
  return permissions[0]
    ? permissionCard({ ...card, send: (msg) => send({ type: 'Permissions', msg }) }, permissions[0])
    : resumeCard({ ...card, send: (msg) => send({ type: 'Resume', msg }) })
}
