import type { Graph, Task, TaskSummary } from '@baton/shared'
import { laneOf, type Dependency } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import {
  actionButton,
  actionFailure,
  badge,
  button,
  checkbox,
  icon,
  type Badge,
} from '../../controls/index.js'
import {
  racePath,
  replayPath,
  taskPath,
  type MsgOf,
  type TaskProps,
  type View,
} from '../../core/index.js'
import { progressBadge } from '../landing/badges.js'
import { badgeOf } from '../tasks/status.js'
import { graphView } from '../workflows/graph.js'
import type * as Dependencies from './dependencies.js'
import type * as Split from './split.js'

type Props = TaskProps<
  Dependencies.Model & Split.Model,
  MsgOf<(typeof Dependencies | typeof Split)['handlers']>
>

const DELETED: Badge = ['Deleted', 'cross', 'bad']

const standingOf = (task: TaskSummary): Badge =>
  (task.status.type === 'completed' && progressBadge(task)) || badgeOf(task)

const markOf = ({ status, unmerged }: TaskSummary): string => {
  if (status.type === 'completed') return unmerged ? '◐' : '✓'
  if (status.type === 'waiting' && status.reason === 'dependency') return '○'
  return { attention: '!', working: '▶', ready: '○', finished: '✗' }[laneOf(status)]
}

/** A task that was split is no step of the work, so its parts are drawn without it. */
const drawing = (own: string, related: readonly TaskSummary[]): View => {
  const steps = related.filter(({ parts }) => parts.length === 0)
  const graph: Graph = {
    nodes: steps.map((it) => ({
      id: it.id,
      type: 'task',
      phaseName: it.title,
      phaseIcon: markOf(it),
    })),
    edges: steps.flatMap(({ id: to, after }) =>
      after
        .filter((id) => steps.some((it) => it.id === id))
        .map((from) => ({ from, to, conditional: false })),
    ),
  }
  return steps.length > 1
    ? graphView(graph, [own], 'A graph of which task waits for which.')
    : nothing
}

const row = (
  { model, send }: Props,
  { taskId, title, state }: Dependency,
  canDrop: boolean,
): View => {
  const other = model.related.find(({ id }) => id === taskId)
  const drop = button('Do not wait', () => send({ type: 'ClickedStopWaiting', taskId }), {
    look: 'quiet',
    name: `Do not wait for "${title}"`,
  })
  return html`<li class="row">
    ${state === 'deleted' ? html`<span class="grow">${title}</span>${badge(DELETED)}` : html`<a class="grow" href=${taskPath(taskId)}>${title}</a>`}
    ${other && state !== 'deleted' ? badge(standingOf(other)) : nothing}
    ${canDrop && state !== 'met' ? drop : nothing}
  </li>`
}

const startParts = (props: Props): View =>
  html`<div class="row">
    ${actionButton(props, { label: 'Start the parts', route: 'startTask', look: 'primary', msg: { type: 'ClickedStartParts' } })}
    ${checkbox('Land each when it is done', props.model.landsParts, () => props.send({ type: 'ToggledLandParts' }))}
  </div>`

export const dependenciesView = (props: Props): View => {
  const { model, task } = props
  const { status, dependencies, parts } = task
  const wait = status.type === 'waiting' && status.reason === 'dependency' ? status : null
  const graph = html`${guard([model.related], () => drawing(task.id, model.related))}`
  const isAhead = wait !== null || laneOf(status) === 'ready'
  const list = html`<ul class="stack">
    ${dependencies.map((it) => row(props, it, isAhead))}
  </ul>`
  if (dependencies.length === 0 && model.related.length === 0) return nothing
  if (parts.length === 0 && (!isAhead || dependencies.length === 0))
    return html`<details class="plan">
      <summary>Related tasks</summary>
      <div class="stack">${graph} ${list}</div>
    </details>`
  const isLost = dependencies.some(({ state }) => state === 'failed' || state === 'deleted')
  const hasUnstarted = model.related.some(
    (it) => parts.includes(it.id) && laneOf(it.status) === 'ready',
  )
  const title = parts.length > 0 ? 'Its parts' : 'It begins after these tasks'
  return html`<section class="card stack ${wait?.needsUser ? 'attention' : ''}" aria-label=${title}>
    <h2>${title}</h2>
    ${wait?.needsUser ? html`<p class="plain">${wait.detail}</p>` : nothing} ${graph} ${list}
    ${wait && isLost ? html`<div class="row">${actionButton(props, { label: 'Go on without it', route: 'resumeTask', msg: { type: 'ClickedGoOnWithout' } })}</div>` : nothing}
    ${hasUnstarted ? startParts(props) : nothing}
    ${actionFailure(model, 'resumeTask', 'setDependencies', ...(parts.length > 0 ? (['startTask'] as const) : []))}
  </section>`
}

export const partOfNotice = ({ partOf }: Task): View => {
  if (!partOf) return nothing
  const link = {
    split: html`a part of <a href=${taskPath(partOf.id)}>a larger task</a>`,
    race: html`in <a href=${racePath(partOf.id)}>a race</a>`,
    replay: html`a run of <a href=${replayPath(partOf.id)}>a replay</a>, in a repository of its own`,
    schedule: html`a run of <a href="/schedules">a schedule</a>`,
  }[partOf.kind]
  return html`<p class="hint">${icon('branch')} This task is ${link}.</p>`
}
