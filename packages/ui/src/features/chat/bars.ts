import type { Conversation, Task, WorkflowStatus } from '@baton/shared'
import { html, nothing } from 'lit'
import { duration, icon, type Badge, type IconName } from '../../controls/index.js'
import type { TaskProps } from '../../core/feature.js'
import type { View } from '../../core/index.js'
import { standingOf } from '../handoffs/standing.js'

type Props = TaskProps<unknown, never> & { readonly conversation: Conversation }

const ID_CHARS = 8

const badges: Readonly<Record<WorkflowStatus, Badge>> = {
  running: ['Running', 'spinner', 'working'],
  partial: ['Awaiting input', 'hourglass', 'attention'],
  complete: ['Complete', 'check', 'good'],
  error: ['Error', 'cross', 'bad'],
}

/** A conversation in which nothing has been said counts as running, but must not look busy. */
const newBadge: Badge = ['New', 'circle', 'neutral']

export const infoBar = (props: Props, status: WorkflowStatus): View => {
  const { conversation, task, context } = props
  const isNew = task.status.type === 'pending'
  const [label, name, tone] = isNew ? newBadge : badges[status]
  const endMs = conversation.endedAt ? Date.parse(conversation.endedAt) : context.nowMs
  return html`<div class="meta info-bar">
    <span class="badge ${tone}" data-workflow-status=${status}>${icon(name)} ${label}</span>
    <span title=${conversation.workflowId}
      >Workflow <code>${conversation.workflowId.slice(0, ID_CHARS)}</code></span
    >
    <span>Turn ${conversation.turnCount}</span>
    ${isNew ? nothing : html`<span>${icon('clock')} ${duration(endMs - Date.parse(conversation.startedAt))}</span>`}
  </div>`
}

const stages: Readonly<Record<string, readonly [IconName, string]>> = {
  active: ['dot', 'working'],
  completed: ['check', 'good'],
  failed: ['cross', 'bad'],
  blocked: ['alert', 'attention'],
  cancelled: ['stop', 'neutral'],
  interrupted: ['stop', 'neutral'],
}

const stageView = (
  task: Task,
  { agentName, state, outcome }: Conversation['pipeline'][number],
): View => {
  const latest = task.agentChain.findLast((it) => it.agentName === agentName && !it.rewound)
  const ending = outcome === null || outcome === 'finished' ? state : outcome
  const label =
    ending === 'completed' && latest && standingOf(latest) !== 'finished'
      ? standingOf(latest)
      : ending
  const [name, tone] = stages[label] ?? ['circle', 'neutral']
  return html`<li class="badge ${tone}" data-stage=${state}>
    ${icon(name)} <strong>${agentName}</strong> ${label}
  </li>`
}

export const pipelineBar = ({ pipeline }: Conversation, task: Task): View =>
  pipeline.length === 0
    ? nothing
    : html`<ol class="row pipeline" aria-label="Agents">
        ${pipeline.map((stage) => stageView(task, stage))}
      </ol>`
