import type { PhaseData, PhaseEvent } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, duration, failure, foldRow, icon, repeatBy } from '../../controls/index.js'
import type { IconName } from '../../controls/index.js'
import type { TaskProps, View } from '../../core/index.js'
import { activityIcons, stepView, summaryLine } from '../handoffs/view-block.js'
import { depthOf, indent } from '../handoffs/chain.js'
import { graphView } from './graph.js'
import type { Model, Msg } from './update-phases.js'

interface Props extends TaskProps<Model, Msg> {
  readonly showHandoff: (handoffIndex: number) => void
}

const eventIcons: typeof activityIcons = {
  ...activityIcons,
  agent_spawn: 'branch',
  agent_complete: 'check',
}

const statusMarks = {
  running: ['spinner', 'running'],
  completed: ['check', 'finished'],
  warning: ['alert', 'blocked'],
  error: ['cross', 'failed'],
} as const

const todoIcons: Readonly<Record<string, IconName>> = { done: 'check', active: 'spinner' }

/** A handoff's events are indented under its `agent_spawn`, and a tool's result under its call. */
const depthIn = ({ task }: Props, { type, handoffIndex }: PhaseEvent): number => {
  const underCall = Number(type === 'tool_result')
  if (handoffIndex === null) return underCall
  return depthOf(task.agentChain, handoffIndex) + Number(!type.startsWith('agent_')) + underCall
}

const eventRow = (props: Props, event: PhaseEvent): View => {
  const { type, content, metadata } = event
  const open = props.model.expandedPhaseEvents.has(event.id)
  const line = summaryLine(content)
  const tone = type === 'error' || metadata?.failed ? 'bad-text' : type === 'text' ? '' : 'muted'
  const summary = html`${icon(metadata?.failed ? 'alert' : (eventIcons[type] ?? 'dot'))}<span
      class="visually-hidden"
      >${type.replace('_', ' ')}:</span
    ><span>${line}</span>`
  const toggle = (): void => props.send({ type: 'ToggledPhaseEvent', event })
  return html`<li .style=${indent(depthIn(props, event))}>
    ${stepView(summary, tone, open, line === content.trim() ? undefined : toggle)}
    ${open ? html`<pre tabindex="0">${content}</pre>` : nothing}
  </li>`
}

const details = (props: Props, phase: PhaseData): View => {
  const { phaseIndex, events, eventCount, handoffIndexes } = phase
  const rest = eventCount - events.length
  const link = (index: number): View =>
    html`<button class="link" @click=${() => props.showHandoff(index)}>
      ${index}. ${props.task.agentChain[index]?.agentName}
    </button>`
  return html`<div class="event-detail">
    ${handoffIndexes.length > 0 ? html`<p class="row hint">Handoffs: ${handoffIndexes.map(link)}</p>` : nothing}
    ${eventCount === 0 ? html`<p class="empty">It recorded no event.</p>` : nothing}
    <ol class="tree">
      ${events.map((event) => eventRow(props, event))}
    </ol>
    ${rest > 0 ? button(`...and ${rest} more ${rest === 1 ? 'event' : 'events'}`, () => props.send({ type: 'ClickedMoreEvents', phaseIndex }), { look: 'link' }) : nothing}
  </div>`
}

const todoList = ({ status, todos }: PhaseData): View =>
  status !== 'running' || todos.length === 0
    ? nothing
    : html`<ul class="event-detail todos" aria-label="To do">
        ${todos.map(({ title, state }) => html`<li class=${state}>${icon(todoIcons[state] ?? 'circle')} ${title} <span class="visually-hidden">${state}</span></li>`)}
      </ul>`

const phaseRow = (props: Props, phase: PhaseData): View => {
  const { phaseIndex, status, error } = phase
  const open = props.model.expandedPhases.has(phaseIndex)
  const standing = status === 'completed' && phase.warning ? 'warning' : status
  const [mark, tone] = statusMarks[standing]
  const toggle = (): void => props.send({ type: 'TogglePhaseExpanded', phaseIndex })
  const summary = html`<span class="mark ${tone}"
      >${icon(mark)}<span class="visually-hidden">${standing}</span></span
    >
    <span class="phase-icon">${phase.phaseIcon}</span>
    <span class="grow">${phase.message ?? phase.phaseName}</span>
    <span class="muted"
      >${duration(phase.durationMs ?? props.context.nowMs - Date.parse(phase.startedAt))} ·
      ${plural(phase.eventCount, 'event')}</span
    >`
  return html`<li data-phase-index=${phaseIndex}>
    ${foldRow(summary, open, toggle)}
    ${error ? html`<p class="failure plain">${error}</p>` : nothing}
    ${phase.warning && !phase.message?.includes(phase.warning) ? html`<p class="phase-warning hint plain">${phase.warning}</p>` : nothing}
    ${todoList(phase)} ${open ? details(props, phase) : nothing}
  </li>`
}

export const phasesView = (props: Props): View => {
  const { workflow, graph } = props.task
  const { phases, phasesShown: shown, phasesFailure } = props.model
  if (!workflow) return nothing
  return html`<section class="stack phases" aria-label="Phases">
    <div class="row">
      <h2 class="grow">Phases of ${workflow.name}</h2>
      ${button('Expand all', () => props.send({ type: 'ClickedExpandAll' }), { look: 'quiet' })}
      ${button('Collapse all', () => props.send({ type: 'ClickedCollapseAll' }), { look: 'quiet' })}
    </div>
    ${graph ? graphView(graph, workflow.activeNodes) : nothing}
    ${phases.length > shown ? button(`Show earlier phases (${phases.length - shown})`, () => props.send({ type: 'ClickedEarlierPhases' })) : nothing}
    ${phases.length === 0 ? html`<p class="empty">A phase shows here when a named node starts.</p>` : nothing}
    <ol>
      ${repeatBy('phaseIndex', phases.slice(-shown), (phase) => phaseRow(props, phase))}
    </ol>
    ${failure(phasesFailure)}
  </section>`
}
