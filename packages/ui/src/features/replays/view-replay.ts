import type { Replay } from '@baton/shared'
import { plural, unknownUsage } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { bar, legend } from '../../controls/bars.js'
import {
  actionButton,
  actionFailure,
  badge,
  button,
  cost,
  duration,
  folderName,
  remoteView,
  type Badge,
} from '../../controls/index.js'
import { taskPath, type View, type ViewProps } from '../../core/index.js'
import type { Model, Msg } from './update-replay.js'
import { replayBadge, titleOf } from './view-replays.js'

type Props = ViewProps<Model, Msg>
type Run = Replay['runs'][number]

/** With fewer tasks than this that test anything, luck can explain most differences. */
const FEW_TASKS = 10

const runBadges: Readonly<Record<Run['state'], Badge>> = {
  waiting: ['Waiting', 'clock', 'neutral'],
  running: ['Running', 'spinner', 'working'],
  passed: ['Passed', 'check', 'good'],
  failed: ['Failed', 'cross', 'bad'],
  stopped: ['Not graded', 'stop', 'neutral'],
}

const figures = (name: string, heads: View, rows: readonly View[]): View =>
  html`<div class="card figures" tabindex="0" role="group" aria-label=${name}>
    <table>
      <thead>
        <tr>
          ${heads}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </div>`

const entrantsTable = ({ entrants, tasks }: Replay): View => {
  const most = (field: 'costUsd' | 'minutes'): number =>
    Math.max(...entrants.map((it) => it[field] ?? 0))
  const rows = entrants.map(
    ({ label, passed, failed, weakPasses, costUsd, minutes }) =>
      html`<tr>
        <th scope="row">${label}</th>
        <td>${passed} of ${passed + failed}${weakPasses > 0 ? ` (${weakPasses} weak)` : ''}</td>
        <td>
          ${bar(
            [
              ['good', passed - weakPasses],
              ['weak', weakPasses],
              ['bad', failed],
            ],
            tasks.length,
          )}
        </td>
        <td>${cost({ ...unknownUsage, costUsd })}</td>
        <td>${bar([['plain', costUsd]], most('costUsd'))}</td>
        <td>${duration(minutes * 60_000)}</td>
        <td>${bar([['plain', minutes]], most('minutes'))}</td>
      </tr>`,
  )
  const heads = ['Passed', 'Cost', 'Time'].map(
    (it) =>
      html`<th scope="col">${it}</th>
        <td></td>`,
  )
  return figures(
    'Entrants',
    html`<th scope="col">Entrant</th>
      ${heads}`,
    rows,
  )
}

const runCell = ({ state, taskId, detail }: Run): View =>
  html`<td title=${detail ?? nothing}>
    ${taskId ? html`<a href=${taskPath(taskId)}>${badge(runBadges[state])}</a>` : badge(runBadges[state])}
  </td>`

const runsTable = ({ entrants, tasks, runs }: Replay): View => {
  const rows = tasks.map(
    ({ taskId, title, weak }, at) =>
      html`<tr>
        <th scope="row">
          ${weak ? html`<span class="badge attention">Weak</span>` : nothing}
          <a href=${taskPath(taskId)}>${title}</a>
        </th>
        ${runs.filter(({ task }) => task === at).map(runCell)}
      </tr>`,
  )
  return figures(
    'Runs',
    html`<th scope="col">Task</th>
      ${entrants.map(({ label }) => html`<th scope="col">${label}</th>`)}`,
    rows,
  )
}

const controls = (props: Props, { state }: Replay): View => {
  const toggle = (label: string): View =>
    button(label, () => props.send({ type: 'ToggledDelete' }), { look: 'quiet' })
  if (state === 'running')
    return actionButton(props, {
      label: 'Cancel',
      route: 'cancelReplay',
      msg: { type: 'ClickedCancel' },
    })
  return props.model.asksToDelete
    ? html`${toggle('Keep it')}
      ${actionButton(props, { label: 'Delete it with its runs', route: 'deleteReplay', look: 'danger', msg: { type: 'ConfirmedDelete' } })}`
    : toggle('Delete…')
}

export const view = (props: Props): View =>
  remoteView(props.model.replay, (replay) => {
    const { tasks, runs, repo, command, detail } = replay
    const weak = tasks.filter((it) => it.weak).length
    const graded = runs.filter(({ state }) => state === 'passed' || state === 'failed').length
    const causes = new Set(runs.flatMap((it) => (it.state === 'stopped' && it.detail) || []))
    return html`<div class="stack">
      <header class="page-head">
        <h1>${titleOf(replay)}</h1>
        <span role="status">${badge(replayBadge(replay))}</span>
        <span class="row push">${controls(props, replay)}</span>
      </header>
      <p class="hint">
        <code>${command}</code> in ${folderName(repo)} has graded ${graded} of
        ${plural(runs.length, 'run')}.
        ${weak > 0 ? `It passes with no work at all on ${plural(weak, 'task')}, so a pass there is weak evidence.` : nothing}
        ${tasks.length - weak < FEW_TASKS ? 'With so few tasks, a difference may be luck.' : nothing}
      </p>
      ${detail ? html`<p class="note warning">${detail}</p>` : nothing}
      ${actionFailure(props.model)} ${entrantsTable(replay)}
      ${legend([
        ['good', 'Passed'],
        ['weak', 'Passed a weak task'],
        ['bad', 'Failed'],
      ])}
      ${runsTable(replay)}
      ${[...causes].map((cause) => html`<p class="hint">Not graded: ${cause}</p>`)}
    </div>`
  })
