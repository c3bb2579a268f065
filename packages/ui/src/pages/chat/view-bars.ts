import type { Conversation, Task, WorkflowStatus } from '@baton/shared'
import { html, nothing, type TemplateResult } from 'lit'
import type { View } from '../../views/controls.js'
import { duration } from '../../views/format.js'
import { icon, type IconName } from '../../views/icons.js'

const ID_CHARS = 8

const badges: Readonly<Record<WorkflowStatus, readonly [string, IconName, string]>> = {
  running: ['Running', 'spinner', 'working'],
  partial: ['Awaiting input', 'hourglass', 'attention'],
  complete: ['Complete', 'check', 'good'],
  error: ['Error', 'cross', 'bad'],
}

/** A conversation in which nothing has been said counts as running, but must not look busy. */
const fresh = ['New', 'circle', 'neutral'] as const

export const infoBar = (
  conversation: Conversation,
  task: Task,
  status: WorkflowStatus,
  nowMs: number,
): TemplateResult => {
  const isFresh = task.status.type === 'pending'
  const [word, name, tone] = isFresh ? fresh : badges[status]
  const endMs = conversation.endedAt ? Date.parse(conversation.endedAt) : nowMs
  return html`<div class="meta info-bar">
    <span class="badge ${tone}" data-workflow-status=${status}>${icon(name)} ${word}</span>
    <span title=${conversation.workflowId}
      >Workflow <code>${conversation.workflowId.slice(0, ID_CHARS)}</code></span
    >
    <span>Turn ${conversation.turnCount}</span>
    ${isFresh ? nothing : html`<span>${icon('clock')} ${duration(endMs - Date.parse(conversation.startedAt))}</span>`}
  </div>`
}

const stages: Readonly<Record<string, readonly [IconName, string]>> = {
  active: ['dot', 'working'],
  completed: ['check', 'good'],
  failed: ['cross', 'bad'],
  cancelled: ['stop', 'neutral'],
}

const stageView = ({
  agentName,
  state,
  outcome,
}: Conversation['pipeline'][number]): TemplateResult => {
  const word = outcome === null || outcome === 'finished' ? state : outcome
  const [name, tone] = stages[word] ?? ['circle', 'neutral']
  return html`<li class="badge ${tone}" data-stage=${state}>
    ${icon(name)} <strong>${agentName}</strong> ${word}
  </li>`
}

export const pipelineBar = ({ pipeline }: Conversation): View =>
  pipeline.length === 0
    ? nothing
    : html`<ol class="row pipeline" aria-label="Agents">
        ${pipeline.map(stageView)}
      </ol>`
