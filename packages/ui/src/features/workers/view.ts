import type { WorkerInfo } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html } from 'lit'
import { remoteView } from '../../controls/feedback.js'
import { duration } from '../../controls/format.js'
import { icon } from '../../controls/icons.js'
import { valueOf } from '../../core/remote.js'
import type { View, ViewProps } from '../../core/view.js'
import type { Model } from './update.js'

const badge = ({ online, draining }: WorkerInfo): View => {
  if (!online) return html`<span class="badge bad">${icon('cross')} Not heard from</span>`
  return draining
    ? html`<span class="badge attention">${icon('hourglass')} Draining</span>`
    : html`<span class="badge good">${icon('check')} Online</span>`
}

const workerRow = (worker: WorkerInfo, nowMs: number): View =>
  html`<li>
    <div class="row">
      <h2>${worker.name}</h2>
      ${badge(worker)}<span class="push"
        >${worker.online ? worker.running : '?'} of ${plural(worker.capacity, 'turn')} running</span
      >
    </div>
    <div class="meta">
      <span>${worker.providers.join(', ')}</span
      ><span class="push">Last seen ${duration(nowMs - Date.parse(worker.lastSeen))} ago</span>
    </div>
  </li>`

export const workersView = ({ model, context }: ViewProps<Model, never>): View => {
  const empty = valueOf(context.server)?.hasWorkers
    ? html`No worker is running. Start one with <code>baton worker</code>.`
    : html`This server runs its own turns. To use workers, start it with
        <code>--temporal-address</code>.`
  return html`<div class="narrow stack">
    <h1>Workers</h1>
    ${remoteView(
      model.workers,
      ({ items, queued }) =>
        html`<p role="status">${plural(queued, 'turn')} in the queue.</p>
          ${
            items.length === 0
              ? html`<p class="empty">${empty}</p>`
              : html`<ul class="card entries">
                  ${items.map((it) => workerRow(it, context.nowMs))}
                </ul>`
          }`,
    )}
  </div>`
}
