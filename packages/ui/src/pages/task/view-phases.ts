import type { PhaseData, PhaseEvent } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { repeat } from 'lit/directives/repeat.js'
import '../../elements/workflow-graph.js'
import { failure, type View } from '../../views/controls.js'
import { duration } from '../../views/format.js'
import { icon, type IconName } from '../../views/icons.js'
import { depthOf, type Scene } from './scene.js'
import type { PhaseMsg } from './update-phases.js'
import { activityIcons, foldedLine } from '../../views/activity-block.js'

const MAX_DEPTH = 8

const eventIcons: typeof activityIcons = {
  ...activityIcons,
  agent_spawn: 'branch',
  agent_complete: 'check',
}

const looks = {
  running: ['spinner', 'running'],
  completed: ['check', 'finished'],
  error: ['cross', 'failed'],
} as const
const todoIcons: Readonly<Record<string, IconName>> = { done: 'check', active: 'spinner' }

const clicking =
  ({ send }: Scene, msg: PhaseMsg) =>
  (): void =>
    send({ type: 'Phases', msg })

/** A handoff's own events hang under the one that began it, and a result under its call. */
const depthIn = ({ task }: Scene, { type, handoffIndex }: PhaseEvent): number => {
  const inHandoff =
    handoffIndex === null
      ? 0
      : depthOf(task.agentChain, handoffIndex) + Number(!type.startsWith('agent_'))
  return Math.min(MAX_DEPTH, inHandoff + Number(type === 'tool_result'))
}

const eventRow = (scene: Scene, event: PhaseEvent): TemplateResult => {
  const { type, content, metadata } = event
  const open = scene.model.phases.openEvents.has(event.id)
  const line = foldedLine(content)
  const tone = type === 'error' || metadata?.failed ? 'bad-text' : type === 'text' ? '' : 'muted'
  const summary = html`${icon(eventIcons[type] ?? 'dot')}<span class="visually-hidden"
      >${type.replace('_', ' ')}:</span
    ><span>${line}</span>`
  return html`<li data-depth=${depthIn(scene, event)}>
    ${
      line === content.trim()
        ? html`<div class="step ${tone}">${summary}</div>`
        : html`<button
            class="step ${tone}"
            aria-expanded=${open}
            @click=${clicking(scene, { type: 'ToggledPhaseEvent', event })}
          >
            ${summary}
          </button>`
    }
    ${open ? html`<pre tabindex="0">${content}</pre>` : nothing}
  </li>`
}

const details = (
  scene: Scene,
  { phaseIndex, events, eventCount, handoffIndexes }: PhaseData,
): TemplateResult => {
  const rest = eventCount - events.length
  const link = (index: number): TemplateResult =>
    html`<button
      class="link"
      @click=${() => scene.send({ type: 'ClickedHandoffLink', handoffIndex: index })}
    >
      ${index + 1}. ${scene.task.agentChain[index]?.agentName}
    </button>`
  return html`<div class="event-detail">
    ${handoffIndexes.length > 0 ? html`<p class="row hint">Handoffs: ${handoffIndexes.map(link)}</p>` : nothing}
    ${eventCount === 0 ? html`<p class="empty">It recorded no event.</p>` : nothing}
    <ol class="tree">
      ${events.map((event) => eventRow(scene, event))}
    </ol>
    ${rest > 0 ? html`<button class="link" @click=${clicking(scene, { type: 'ClickedMoreEvents', phaseIndex })}>...and ${rest} more ${rest === 1 ? 'event' : 'events'}</button>` : nothing}
  </div>`
}

const todoList = ({ status, todos }: PhaseData): View =>
  status !== 'running' || todos.length === 0
    ? nothing
    : html`<ul class="event-detail todos" aria-label="To do">
        ${todos.map(({ title, state }) => html`<li class=${state}>${icon(todoIcons[state] ?? 'circle')} ${title} <span class="visually-hidden">${state}</span></li>`)}
      </ul>`

const phaseRow = (scene: Scene, phase: PhaseData): TemplateResult => {
  const { phaseIndex, status, error } = phase
  const open = scene.model.phases.expanded.has(phaseIndex)
  const [mark, tone] = looks[status]
  return html`<li data-phase-index=${phaseIndex}>
    <button
      class="event disclosure"
      aria-expanded=${open}
      @click=${clicking(scene, { type: 'TogglePhaseExpanded', phaseIndex })}
    >
      ${icon('chevron')}
      <span class="mark ${tone}">${icon(mark)}<span class="visually-hidden">${status}</span></span>
      <span class="phase-icon">${phase.phaseIcon}</span>
      <span class="grow">${phase.message ?? phase.phaseName}</span>
      <span class="muted"
        >${duration(phase.durationMs ?? scene.context.nowMs - Date.parse(phase.startedAt))} ·
        ${plural(phase.eventCount, 'event')}</span
      >
    </button>
    ${error ? html`<p class="failure plain">${error}</p>` : nothing} ${todoList(phase)}
    ${open ? details(scene, phase) : nothing}
  </li>`
}

export const phasesView = (scene: Scene): View => {
  const { workflow, graph } = scene.task
  const { items, shown, failure: fault } = scene.model.phases
  if (!workflow) return nothing
  return html`<section class="card stack phases" aria-label="Phases">
    <div class="row">
      <h2 class="grow">Phases of ${workflow.name}</h2>
      <button class="quiet" @click=${clicking(scene, { type: 'ClickedExpandAll' })}>
        Expand all
      </button>
      <button class="quiet" @click=${clicking(scene, { type: 'ClickedCollapseAll' })}>
        Collapse all
      </button>
    </div>
    ${graph ? html`<workflow-graph .graph=${graph} .active=${workflow.activeNodes}></workflow-graph>` : nothing}
    ${items.length > shown ? html`<button @click=${clicking(scene, { type: 'ClickedEarlierPhases' })}>Show earlier phases (${items.length - shown})</button>` : nothing}
    ${items.length === 0 ? html`<p class="empty">A phase shows here when a named node starts.</p>` : nothing}
    <ol>
      ${repeat(
        items.slice(-shown),
        ({ phaseIndex }) => phaseIndex,
        (phase) => phaseRow(scene, phase),
      )}
    </ol>
    ${failure(fault)}
  </section>`
}
