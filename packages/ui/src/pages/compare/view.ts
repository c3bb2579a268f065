import type { HandoffRecord, Task } from '@baton/shared'
import { addUsage, clip, plural, ranMs, unknownUsage } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import type { Send } from '../../app/messages.js'
import { changesPath, taskPath } from '../../app/route.js'
import { diffView } from '../../parts/diff/view.js'
import { remoteView, type View } from '../../views/controls.js'
import { cost, duration, tokens } from '../../views/format.js'
import { statusBadge } from '../../views/status.js'
import { taskTitle } from '../../views/task-tabs.js'
import type { Model, Msg } from './update.js'

const TEXT_CHARS = 50_000
const MOST_HANDOFFS = 100

const spent = (records: readonly HandoffRecord[]): string => {
  const usage = records.map((it) => it.usage).reduce(addUsage, unknownUsage)
  const isPartial = records.some((it) => it.usage.costUsd === null)
  return `${duration(records.reduce((sum, it) => sum + ranMs(it), 0))} · ${tokens(usage)} · ${cost(usage, isPartial)}`
}

const totals = (title: string, task: Task, from: number): TemplateResult =>
  html`<section class="card stack" aria-label=${title}>
    <div class="row">
      <h2><a href=${taskPath(task.id)}>${title}</a></h2>
      ${statusBadge(task)}<a class="push" href=${changesPath(task.id)}>Review and merge</a>
    </div>
    <p>
      From the fork on: ${plural(task.agentChain.length - from, 'handoff')} ·
      ${spent(task.agentChain.slice(from))}
    </p>
    <p class="hint">
      In all: ${plural(task.agentChain.length, 'handoff')} · ${spent(task.agentChain)}
    </p>
  </section>`

const handoff = (
  title: string,
  index: number,
  record?: HandoffRecord,
  other?: HandoffRecord,
): TemplateResult => {
  if (!record)
    return html`<p class="empty">The ${title.toLowerCase()} has no handoff ${index + 1}.</p>`
  const text = (name: string, field: 'input' | 'output'): TemplateResult =>
    html`<div>
      <h3>
        ${name}
        ${other && other[field] !== record[field] ? html`<span class="badge attention">differs</span>` : nothing}
      </h3>
      ${record[field] ? html`<pre tabindex="0">${clip(record[field], TEXT_CHARS)}</pre>` : html`<p class="empty">Empty.</p>`}
    </div>`
  return html`<article class="card stack" aria-label="${title}, handoff ${index + 1}">
    <div class="row">
      <h2>${index + 1}. ${record.agentName}</h2>
      <span class="hint">${title} · ${record.provider} · ${record.outcome ?? record.state}</span>
    </div>
    ${text('Prompt', 'input')} ${text('Output', 'output')}
    <p class="hint">${spent([record])}</p>
  </article>`
}

const sideBySide = (
  model: Model,
  original: Task,
  fork: Task,
  from: number,
  send: Send<Msg>,
): TemplateResult => {
  const count = Math.max(original.agentChain.length, fork.agentChain.length)
  const isOwn = (index: number): boolean =>
    index >= from || original.agentChain[index]?.completedAt !== fork.agentChain[index]?.completedAt
  const indexes = [...Array(count).keys()].filter(isOwn).slice(0, MOST_HANDOFFS)
  return html`<div class="compare">
    ${totals('Original', original, from)} ${totals('Fork', fork, from)}
    ${indexes.map((at) => html`${handoff('Original', at, original.agentChain[at], fork.agentChain[at])} ${handoff('Fork', at, fork.agentChain[at], original.agentChain[at])}`)}
    ${model.diffs.map((diff) => {
      const title = `Changes of the ${diff.taskId === fork.id ? 'fork' : 'original'}`
      return html`<section class="stack" aria-label=${title}>
        <h2>${title}</h2>
        ${diffView({ model: diff, split: false, send: (msg) => send({ type: 'Diff', taskId: diff.taskId, msg }) }, 'No file has changed.')}
      </section>`
    })}
  </div>`
}

export const compareView = (model: Model, send: Send<Msg>): TemplateResult => {
  const body = (fork: Task): View => {
    const from = fork.forkedFrom?.handoffIndex
    return from === undefined
      ? html`<p class="empty">
          This task is no fork. To make one, open a handoff in its timeline.
        </p>`
      : remoteView(model.original, (original) => sideBySide(model, original, fork, from, send))
  }
  return html`${remoteView(
    model.task,
    (task) =>
      html`<header class="task-head">
          <div class="page-head">${taskTitle(task, 'Compare')}</div>
        </header>
        ${body(task)}`,
  )}`
}
