import type { HandoffRecord, Task } from '@baton/shared'
import { addUsage, clip, plural, ranMs, unknownUsage } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { cost, duration, remoteView, tokens } from '../../controls/index.js'
import { changesPath, taskPath, type View, type ViewProps } from '../../core/index.js'
import { settingsText } from '../models/view-picker.js'
import { diffView } from '../review/view-diff.js'
import { standingOf } from '../handoffs/standing.js'
import { statusBadge } from '../tasks/status.js'
import type { Model, Msg } from './update-compare.js'

type Props = ViewProps<Model, Msg>

const TEXT_CHARS = 50_000
const MAX_HANDOFFS = 100

const usageText = (records: readonly HandoffRecord[]): string => {
  const usage = records.map((it) => it.usage).reduce(addUsage, unknownUsage)
  const isPartial = records.some((it) => it.usage.costUsd === null)
  return `${duration(records.reduce((sum, it) => sum + ranMs(it), 0))} · ${tokens(usage)} · ${cost(usage, isPartial)}`
}

const totals = (title: string, task: Task, from: number): View =>
  html`<section class="card stack" aria-label=${title}>
    <div class="row">
      <h2><a href=${taskPath(task.id)}>${title}</a></h2>
      ${statusBadge(task)}<a class="push" href=${changesPath(task.id)}>Review and merge</a>
    </div>
    <p>
      From the fork on: ${plural(task.agentChain.length - from, 'handoff')} ·
      ${usageText(task.agentChain.slice(from))}
    </p>
    <p class="hint">
      In all: ${plural(task.agentChain.length, 'handoff')} · ${usageText(task.agentChain)}
    </p>
  </section>`

const handoff = (title: string, index: number, task: Task, otherTask: Task): View => {
  const [record, other] = [task.agentChain[index], otherTask.agentChain[index]]
  if (!record) return html`<p class="empty">The ${title.toLowerCase()} has no handoff ${index}.</p>`
  const text = (name: string, field: 'input' | 'output'): View =>
    html`<div>
      <h3>
        ${name}
        ${other && other[field] !== record[field] ? html`<span class="badge attention">differs</span>` : nothing}
      </h3>
      ${record[field] ? html`<pre tabindex="0">${clip(record[field], TEXT_CHARS)}</pre>` : html`<p class="empty">Empty.</p>`}
    </div>`
  return html`<article class="card stack" aria-label="${title}, handoff ${index}">
    <div class="row">
      <h2>${index}. ${record.agentName}</h2>
      <span class="hint">${title} · ${settingsText(record)} · ${standingOf(record)}</span>
    </div>
    ${text('Prompt', 'input')} ${text('Output', 'output')}
    <p class="hint">${usageText([record])}</p>
  </article>`
}

const sideBySide = ({ model, send }: Props, original: Task, fork: Task, from: number): View => {
  const count = Math.max(original.agentChain.length, fork.agentChain.length)
  const differs = (index: number): boolean =>
    index >= from || original.agentChain[index]?.completedAt !== fork.agentChain[index]?.completedAt
  const indexes = [...Array(count).keys()].filter(differs).slice(0, MAX_HANDOFFS)
  return html`<div class="compare columns">
    ${totals('Original', original, from)} ${totals('Fork', fork, from)}
    ${indexes.map((at) => html`${handoff('Original', at, original, fork)} ${handoff('Fork', at, fork, original)}`)}
    ${model.diffs.map((diff) => {
      const title = `Changes of the ${diff.taskId === fork.id ? 'fork' : 'original'}`
      return html`<section class="stack" aria-label=${title}>
        <h2>${title}</h2>
        ${diffView({ model: diff, split: false, send: (msg) => send({ type: 'UsedDiff', taskId: diff.taskId, msg }) }, 'No file has changed.')}
      </section>`
    })}
  </div>`
}

const comparison = (props: Props, fork: Task, from: number): View => {
  const { original } = props.model
  if (original.type !== 'failed')
    return remoteView(original, (it) => sideBySide(props, it, fork, from))
  return html`<div class="card stack">
    <h2>The original is not here</h2>
    <p>
      It may have been deleted, or be in another Baton. The fork is whole, so you can still
      <a href=${changesPath(fork.id)}>review its changes</a>. The files of a deleted task are under
      <a href="/deleted">Deleted tasks</a>.
    </p>
    <p class="hint">${original.detail}</p>
  </div>`
}

export const view = (props: Props): View =>
  remoteView(props.model.task, (fork) => {
    const from = fork.forkedFrom?.handoffIndex
    const body =
      from === undefined
        ? html`<p class="empty">This task is no fork. To make one, open one of its handoffs.</p>`
        : comparison(props, fork, from)
    return html`<div class="stack">
      <header class="page-head">
        <h1>${fork.title}</h1>
        <a href=${taskPath(fork.id)}>Back to the fork</a>
      </header>
      ${body}
    </div>`
  })
