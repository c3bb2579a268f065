import type { PhaseEvent, Task } from '@baton/shared'
import type { ActivityDetails } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { dateAndTime, icon, type IconName } from '../../controls/index.js'
import type { View } from '../../core/index.js'
import { detailsOf } from './readings.js'

/** From this many percent on, a meter is a warning. */
const NEARLY_FULL = 80

type Todos = NonNullable<ActivityDetails['todos']>

const todoMarks: Readonly<Record<string, readonly [IconName, string]>> = {
  completed: ['check', 'Done'],
  in_progress: ['chevron', 'In progress'],
}

export const todosView = (todos: Todos): View =>
  html`<ul class="todo-list" data-activity-type="todo">
    ${todos.map(({ title, state }) => {
      const [name, label] = todoMarks[state] ?? ['circle', 'To do']
      return html`<li data-state=${state}>
        ${icon(name)}<span class="visually-hidden">${label}:</span> ${title}
      </li>`
    })}
  </ul>`

const todoPanel = (todos: Todos): View => {
  const done = todos.filter(({ state }) => state === 'completed').length
  return html`<details class="todo-panel" ?open=${done < todos.length}>
    <summary>To-do list, ${done} of ${todos.length} done</summary>
    <div tabindex="0">${todosView(todos)}</div>
  </details>`
}

const meter = (percent: number, text: string, title: string | null): View =>
  html`<span class=${percent >= NEARLY_FULL ? 'badge attention' : nothing} title=${title ?? nothing}
    ><meter aria-hidden="true" max="100" value=${percent}></meter> ${text}</span
  >`

const contextMeter = ({ used, size }: NonNullable<ActivityDetails['context']>): View => {
  const percent = Math.round((100 * used) / size)
  const title = `${used.toLocaleString('en-US')} of ${size.toLocaleString('en-US')} tokens`
  return meter(percent, `Context ${percent}% full`, title)
}

const limitMeter = ({ name, usedPercent, resetsAt }: NonNullable<ActivityDetails['limit']>): View =>
  meter(
    usedPercent,
    `${Math.round(usedPercent)}% of the ${name} limit used`,
    resetsAt && `It resets at ${dateAndTime(resetsAt)}`,
  )

/** A rewound handoff's readings no longer hold, nor those of another program or of a limit that has reset. */
export const readingsView = (readings: readonly PhaseEvent[], task: Task, nowMs: number): View => {
  const provider = task.agentChain.findLast(({ rewound }) => !rewound)?.provider
  const current = readings
    .filter(({ handoffIndex }) => {
      const record = task.agentChain[handoffIndex ?? -1]
      return !record?.rewound && record?.provider === provider
    })
    .map(detailsOf)
  const todos = current.findLast((it) => it.todos)?.todos ?? []
  const context = current.findLast((it) => it.context?.size)?.context
  const byName = new Map(current.flatMap(({ limit }) => (limit ? [[limit.name, limit]] : [])))
  const limits = [...byName.values()].filter(
    (it) => !it.resetsAt || Date.parse(it.resetsAt) > nowMs,
  )
  return html`${todos.length > 0 ? todoPanel(todos) : nothing}
  ${context || limits.length > 0 ? html`<p class="meta meters">${context ? contextMeter(context) : nothing} ${limits.map(limitMeter)}</p>` : nothing}`
}
