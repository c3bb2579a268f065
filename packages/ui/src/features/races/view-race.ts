import type { Race } from '@baton/shared'
import { plural, unknownUsage } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  actionButton,
  actionFailure,
  badge,
  button,
  cost,
  duration,
  folderName,
  lineCounts,
  remoteView,
} from '../../controls/index.js'
import { changesPath, taskPath, type View, type ViewProps } from '../../core/index.js'
import { checkBadges } from '../landing/badges.js'
import { diffView } from '../review/view-diff.js'
import { statusBadge } from '../tasks/status.js'
import type { Model, Msg } from './update-race.js'
import { raceBadge, titleOf } from './view-races.js'

type Props = ViewProps<Model, Msg>
type Entrant = Race['entrants'][number]

const keepControls = (props: Props, race: Race, { taskId, rank, label }: Entrant): View => {
  const { model, send } = props
  if (race.kept === taskId)
    return html`<a class="button primary" href=${changesPath(taskId)}>Review and land</a>`
  if (race.kept || !model.tasks[taskId]) return nothing
  if (model.keeping !== taskId)
    return button('Keep this one', () => send({ type: 'ChoseToKeep', taskId }), {
      look: rank === 1 ? 'primary' : '',
      name: `Keep this one: ${label}`,
    })
  return html`<span class="hint"
      >The other tasks are stopped and deleted. git keeps their files.</span
    >
    ${button('Not yet', () => send({ type: 'ChoseToKeep', taskId: null }))}
    ${actionButton(props, { label: 'Keep it', route: 'keepEntrant', look: 'primary', msg: { type: 'ConfirmedKeep', taskId } })}`
}

const figures = ({ model }: Props, entrant: Entrant): View => {
  const { taskId, finished, check, minutes } = entrant
  const task = model.tasks[taskId]
  const diffSize = finished ? entrant.diffSize : task?.diffSize
  const state = finished ? check : task?.check?.state
  const spent = finished
    ? cost({ ...unknownUsage, costUsd: entrant.costUsd })
    : task && cost(task.usage, task.costIncomplete)
  return html`<div class="meta">
    ${task && !finished ? statusBadge(task) : nothing}
    ${state ? badge(checkBadges[state]) : finished ? html`<span class="badge">Not checked</span>` : nothing}
    ${diffSize ? html`<span>${plural(diffSize.count, 'file')} ${lineCounts(diffSize)}</span>` : nothing}
    ${minutes === null ? nothing : html`<span>${duration(minutes * 60_000)}</span>`}
    <span>${spent}</span>
  </div>`
}

const column = (props: Props, race: Race, entrant: Entrant): View => {
  const { model, send } = props
  const { taskId, label, rank, reason } = entrant
  const diff = model.diffs.find((it) => it.taskId === taskId)
  const isGone = model.tasks[taskId] === null
  return html`<section
    class="race-entrant"
    aria-label="Entrant ${race.entrants.indexOf(entrant) + 1}: ${label}"
  >
    <div class="card stack">
      <h2>
        ${rank ? `${rank}. ` : ''}${isGone ? label : html`<a href=${taskPath(taskId)}>${label}</a>`}
      </h2>
      ${figures(props, entrant)} ${reason ? html`<p class="plain">${reason}</p>` : nothing}
      <div class="row">${keepControls(props, race, entrant)}</div>
    </div>
    <div class="stack">
      ${
        isGone
          ? html`<p class="hint">
              Its task is deleted. Its files are under <a href="/deleted">Deleted tasks</a>.
            </p>`
          : diff &&
            diffView(
              { model: diff, split: false, send: (msg) => send({ type: 'UsedDiff', taskId, msg }) },
              'No file has changed.',
            )
      }
    </div>
  </section>`
}

export const view = (props: Props): View =>
  remoteView(props.model.race, (race) => {
    const best = race.entrants.toSorted((a, b) => (a.rank ?? Infinity) - (b.rank ?? Infinity) || 0)
    const isJudging = race.state === 'running' && race.judgeTaskId
    return html`<div class="stack">
      <header class="page-head">
        <h1>${titleOf(race)}</h1>
        <span role="status">${badge(raceBadge(race))}</span>
        <span class="hint"
          >${folderName(race.repo)} at <code>${race.commit.slice(0, 8)}</code></span
        >
        ${race.judgeTaskId && !race.kept ? html`<a href=${taskPath(race.judgeTaskId)}>${isJudging ? 'The judge is at work' : "The judge's task"}</a>` : nothing}
        <span class="push"
          >${race.state === 'decided' ? actionButton(props, { label: 'Forget this race', route: 'deleteRace', look: 'quiet', msg: { type: 'ClickedForget' } }) : nothing}</span
        >
      </header>
      ${race.detail ? html`<p class="note warning">${race.detail}</p>` : nothing}
      ${actionFailure(props.model)}
      <div class="race">${best.map((entrant) => column(props, race, entrant))}</div>
    </div>`
  })
