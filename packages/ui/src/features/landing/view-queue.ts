import type { TaskSummary } from '@baton/shared'
import { isInQueue, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  actionFailure,
  ago,
  badge,
  button,
  folderName,
  lineCounts,
  remoteView,
  repeatBy,
} from '../../controls/index.js'
import { groupAdjacent, taskPath, type MsgOf, type View, type ViewProps } from '../../core/index.js'
import { landingBadge } from './badges.js'
import type { handlers, Model } from './update-queue.js'

type Props = ViewProps<Model, MsgOf<typeof handlers>>

const ENDED_SHOWN = 20

const row = ({ context, send }: Props, task: TaskSummary): View => {
  const { id, title, landing, diffSize, updatedAt } = task
  if (!landing) return nothing
  const leave = button('Leave', () => send({ type: 'ClickedLeave', id }), {
    look: 'quiet',
    name: `Take "${title}" out of the queue`,
  })
  return html`<li class="card stack queue-entry">
    <div class="row">
      <a class="grow task-title" href=${taskPath(id)}>${title}</a>
      ${badge(landingBadge(landing))} ${isInQueue(landing) ? leave : nothing}
    </div>
    ${landing.detail ? html`<p class="hint plain">${landing.detail}</p>` : nothing}
    <span class="meta">
      ${diffSize?.count ? lineCounts(diffSize) : nothing}
      ${landing.commit ? html`<code>${landing.commit.slice(0, 8)}</code>` : nothing}
      ${landing.repairs > 0 ? html`<span>${plural(landing.repairs, 'repair')}</span>` : nothing}
      <span class="push">${ago(updatedAt, context.nowMs)}</span>
    </span>
  </li>`
}

const section = (props: Props, title: string, tasks: readonly TaskSummary[]): View =>
  html`<section class="stack" aria-label=${title}>
    <h2>${title}</h2>
    <ol class="stack">
      ${repeatBy('id', tasks, (task) => row(props, task))}
    </ol>
  </section>`

const nameOf = ({ repo, landing }: TaskSummary): string =>
  `${folderName(repo)} · ${landing?.branch}`

export const view = (props: Props): View => {
  const { model } = props
  const ended = model.recent
    .filter(({ landing }) => landing && !isInQueue(landing))
    .slice(0, ENDED_SHOWN)
  return html`<div class="narrow stack">
    <h1>Merge queue</h1>
    <p class="hint">
      Each task is merged onto its base branch and checked there. The branch moves only when that
      check has passed.
    </p>
    ${actionFailure(model)}
    ${remoteView(model.queued, (queued) =>
      queued.length === 0
        ? html`<p class="empty">No task is waiting to land. Choose Land on a finished task.</p>`
        : html`${groupAdjacent(queued, (a, b) => a.repo === b.repo && nameOf(a) === nameOf(b)).map((tasks) => section(props, nameOf(tasks[0]), tasks))}`,
    )}
    ${ended.length > 0 ? section(props, 'Lately', ended) : nothing}
  </div>`
}
