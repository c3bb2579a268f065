import type { Replay, TaskSummary } from '@baton/shared'
import { noBudget, plural } from '@baton/shared/internal'
import { html } from 'lit'
import {
  actionButton,
  actionFailure,
  ago,
  badge,
  checkbox,
  folderName,
  handleSubmit,
  remoteView,
  select,
  type Badge,
} from '../../controls/index.js'
import { replayPath, type View, type ViewProps } from '../../core/index.js'
import { newTaskIn } from '../agents/setup.js'
import { budgetFields } from '../budgets/budget-fields.js'
import { accessRadios } from '../permissions/view-access.js'
import { entrantsView } from '../races/view-entrants.js'
import type { Model, Msg } from './update-replays.js'

type Props = ViewProps<Model, Msg>

export const titleOf = ({ tasks, entrants }: Replay): string =>
  `${plural(entrants.length, 'entrant')} on ${plural(tasks.length, 'task')}`

export const replayBadge = ({ state, detail }: Replay): Badge =>
  state === 'running'
    ? ['Running', 'spinner', 'working']
    : detail
      ? ['Stopped', 'stop', 'attention']
      : ['Done', 'check', 'good']

const form = (props: Props, landed: readonly TaskSummary[]): View => {
  const { model, send } = props
  if (landed.length === 0)
    return html`<p class="empty">No task has landed yet, so there is nothing to replay.</p>`
  const repos = [...new Set(landed.map(({ repo }) => repo))].map((repo) => ({
    value: repo,
    text: repo,
  }))
  const runs = model.chosen.size * model.entrants.length
  return html`<form
    class="card stack"
    aria-label="New replay"
    @submit=${handleSubmit(() => send({ type: 'SubmittedReplay' }))}
  >
    ${select({ label: 'Repository', value: model.repo, onInput: (repo) => send({ type: 'ChoseRepo', repo }) }, repos)}
    <div class="stack landed-tasks" role="group" aria-label="Tasks to replay">
      ${landed.filter(({ repo }) => repo === model.repo).map(({ id, title }) => checkbox(title, model.chosen.has(id), () => send({ type: 'ToggledTask', id })))}
    </div>
    ${entrantsView(props, 1)}
    ${budgetFields(model.budget, noBudget, (budget) => send({ type: 'ChangedBudget', budget }))}
    <p class="hint">
      Cost, tokens and minutes are for all runs together. A limit on cost cannot hold a program that
      tells none. Nobody answers a run, so what it asks to do is denied.
    </p>
    ${accessRadios({ ...props, task: newTaskIn(model.repo) })}
    <div class="row">
      ${actionButton(props, { label: `Start ${plural(runs, 'run')}`, route: 'createReplay', look: 'primary' })}
    </div>
    ${actionFailure(model)}
  </form>`
}

const card = ({ context }: Props, replay: Replay): View =>
  html`<li>
    <a class="task-card card stack" href=${replayPath(replay.id)}>
      <span class="task-title">${titleOf(replay)}</span>
      <span class="meta">
        ${badge(replayBadge(replay))}<span>${folderName(replay.repo)}</span>
        <span class="push">${ago(replay.createdAt, context.nowMs)}</span>
      </span>
    </a>
  </li>`

export const view = (props: Props): View =>
  html`<div class="narrow stack">
    <h1>Replays</h1>
    <p class="hint">
      Which model is best for this repository? Each entrant gets a landed task's first prompt, on
      the commit that it began from, and your check grades its work. Nothing lands.
    </p>
    ${remoteView(props.model.landed, (landed) => form(props, landed))}
    ${remoteView(
      props.model.replays,
      (all) =>
        html`<ul class="stack">
          ${all.map((it) => card(props, it))}
        </ul>`,
    )}
  </div>`
