import type { WorkerInfo } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html } from 'lit'
import { badge, duration, remoteView, type Badge } from '../../controls/index.js'
import { valueOf, type View, type ViewProps } from '../../core/index.js'
import type { ReplyTo } from '../../core/update.js'
import type { Model } from './update.js'

const badgeOf = ({ online, draining }: WorkerInfo): Badge => {
  if (!online) return ['Not heard from', 'cross', 'bad']
  return draining ? ['Draining', 'hourglass', 'attention'] : ['Online', 'check', 'good']
}

const workerRow = (worker: WorkerInfo, nowMs: number): View =>
  html`<li>
    <div class="row">
      <h2>${worker.name}</h2>
      ${badge(badgeOf(worker))}<span class="push"
        >${worker.online ? worker.running : '?'} of ${plural(worker.capacity, 'turn')} running</span
      >
    </div>
    <div class="meta">
      <span>${worker.providers.join(', ')}</span
      ><span class="push">Last seen ${duration(nowMs - Date.parse(worker.lastSeen))} ago</span>
    </div>
  </li>`

export const view = ({ model, context }: ViewProps<Model, never>): View => {
  const empty = valueOf(context.server)?.hasWorkers
    ? html`No worker is running. Start one with <code>baton worker</code>.`
    : html`This server runs its own turns. To use workers, start it with
        <code>--temporal-address</code>.`
  const list = (workers: readonly WorkerInfo[]): View =>
    html`<ul class="card entries">
      ${workers.map((it) => workerRow(it, context.nowMs))}
    </ul>`
  const show = ({ items, queued }: ReplyTo<'listWorkers'>): View =>
    html`<p role="status">${plural(queued, 'turn')} in the queue.</p>
      ${items.length === 0 ? html`<p class="empty">${empty}</p>` : list(items)}`
  return html`<div class="narrow stack">
    <h1>Workers</h1>
    ${remoteView(model.workers, show)}
  </div>`
}
