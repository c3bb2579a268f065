// The panel beside the transcript, its tabs and its edge.
import { html, nothing } from 'lit'
import { lazyView, navLink } from '../../controls/index.js'
import { chatPath, comparePath, panelPath, panels, taskPath } from '../../core/index.js'
import type { Panel, TaskProps, View } from '../../core/index.js'
import { timelineView } from '../../features/handoffs/view-timeline.js'
import { view as previewView } from '../../features/preview/view.js'
import { view as changesView } from '../../features/review/view-changes.js'
import { PANEL_WIDTH, shows } from '../../features/tasks/layout.js'
import { phasesView } from '../../features/workflows/view-phases.js'
import type { Model, Msg } from './update.js'
import { handoffActions, handoffExtras } from './view-centre.js'
import { readinessView } from '../../features/landing/view-landing.js'
import { bisectView } from '../../features/bisect/view.js'

type Props = TaskProps<Model, Msg>

const KEY_STEP = 4

const shellView = lazyView(() => import('../../features/shell/view-shell.js'))

const timelinePanel = (props: Props): View => {
  const showHandoff = (handoffIndex: number): void =>
    props.send({ type: 'ClickedHandoffLink', handoffIndex })
  return html`<follow-scroll
    class="stack panel-body"
    tabindex="0"
    role="group"
    aria-label="The record"
    data-from-top
    data-place="timeline ${props.task.id}"
  >
    ${phasesView({ ...props, showHandoff })}
    ${timelineView({ ...props, handoffExtras: handoffExtras(props) })}
  </follow-scroll>`
}

const terminalPanel = ({ task, context }: Props): View =>
  html`${task.sandbox ? html`<p class="meta panel-bar">This shell runs as you, outside the task's sandbox.</p>` : nothing}
    <div class="shell">${shellView({ taskId: task.id, token: context.token })}</div>`

/** Tells this panel's fork form from those of the timeline and the transcript. */
const BISECT_FORK = 0

const bisectPanel = (props: Props): View =>
  bisectView({
    ...props,
    check: props.model.repo?.check ?? null,
    actionsOn: (record, index) => handoffActions(props, record, index, BISECT_FORK),
  })

const contents: Readonly<Record<Panel, readonly [title: string, view: (props: Props) => View]>> = {
  changes: ['Changes', (props) => changesView(props, readinessView(props))],
  timeline: ['Timeline', timelinePanel],
  preview: ['Preview', previewView],
  terminal: ['Terminal', terminalPanel],
  bisect: ['Bisect', bisectPanel],
}

export const tabsView = ({ model, task: { id, forkedFrom } }: Props): View =>
  html`<nav class="row tight tabs" aria-label="Views of the task">
    <span class="to-transcript"
      >${navLink('Transcript', taskPath(id), model.place?.tab === null)}</span
    >
    ${panels.map((panel) => navLink(contents[panel][0], panelPath(id, panel), shows(model, panel)))}
    <span class="push"></span>
    ${navLink('Chat', chatPath(id), shows(model, 'chat'))}
    ${forkedFrom ? navLink('Compare', comparePath(id), false) : nothing}
  </nav>`

export const edgeView = ({ model: { panelWidth }, send }: Props): View => {
  const resize = (width: number): void =>
    send({ type: 'ResizedPanel', width: Math.round(width * 10) / 10 })
  const drag = ({ currentTarget: edge, clientX, pointerId, type }: PointerEvent): void => {
    if (!(edge instanceof HTMLElement) || !edge.parentElement) return
    if (type === 'pointerdown') return edge.setPointerCapture(pointerId)
    const { right, width } = edge.parentElement.getBoundingClientRect()
    if (edge.hasPointerCapture(pointerId)) resize((100 * (right - clientX)) / width)
  }
  const onKey = ({ key }: KeyboardEvent): void => {
    const step = { ArrowLeft: KEY_STEP, ArrowRight: -KEY_STEP }[key]
    if (step) resize(panelWidth + step)
  }
  return html`<div
    class="edge-handle"
    role="separator"
    tabindex="0"
    aria-label="The panel's width"
    aria-orientation="vertical"
    aria-valuemin=${PANEL_WIDTH.least}
    aria-valuemax=${PANEL_WIDTH.most}
    aria-valuenow=${panelWidth}
    @pointerdown=${drag}
    @pointermove=${drag}
    @dblclick=${() => resize(PANEL_WIDTH.usual)}
    @keydown=${onKey}
  ></div>`
}

export const panelView = (props: Props): View => {
  const panel = panels.find((it) => shows(props.model, it))
  return html`<div class="panel">${panel ? contents[panel][1](props) : nothing}</div>`
}
