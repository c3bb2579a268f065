import type { Task } from '@baton/shared'
import { allows, isInQueue, plural, type Drift } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, badge, copyButton } from '../../controls/index.js'
import { taskPath, type MsgOf, type TaskProps, type View } from '../../core/index.js'
import type * as Repository from '../repositories/repository.js'
import { checkBadges, landingBadge } from './badges.js'
import type { handlers, Model } from './landing.js'

export type Props = TaskProps<Model & Repository.Model, MsgOf<typeof handlers>>

const FILES_NAMED = 3

const someFiles = (files: readonly string[]): View =>
  html`<code>${files.slice(0, FILES_NAMED).join(', ')}</code
    >${files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : ''}`

const noCheck = ({ context }: Props, suggested: string | null): View => {
  const setting = `"check": ${JSON.stringify(suggested ?? 'YOUR TEST COMMAND')}`
  return html`<div class="row">
    <span class="hint grow"
      >Nothing checks this work. To change that, put <code>${setting}</code> in
      <code>.baton/config.json</code>.</span
    >
    ${suggested ? copyButton(context, 'the setting', 'suggested-check', setting) : nothing}
  </div>`
}

const checkRow = (props: Props): View => {
  const {
    model: { repo },
    task,
  } = props
  const { check } = task
  if (!check && !repo?.check) return repo ? noCheck(props, repo.suggestedCheck) : nothing
  const button =
    check?.state === 'running'
      ? actionButton(props, {
          label: 'Stop the check',
          route: 'stopCheck',
          look: 'quiet',
          msg: { type: 'ClickedStopCheck' },
        })
      : actionButton(props, {
          label: check ? 'Check again' : 'Check',
          route: 'checkTask',
          look: 'quiet',
          msg: { type: 'ClickedCheck' },
        })
  const said = check?.state === 'stopped' ? check.detail : (check?.command ?? repo?.check)
  return html`<div class="row">
      <span role="status"
        >${check ? badge(checkBadges[check.state]) : html`<span class="badge">Not checked</span>`}</span
      >
      <span class="hint grow one-line" title=${said ?? nothing}>${said}</span>
      ${allows(task, 'land') ? button : nothing}
    </div>
    ${check?.state === 'failed' && allows(task, 'land') ? html`<p class="hint">Land gives the failure to the agent, and lands the work once the check passes.</p>` : nothing}`
}

const driftRows = (props: Props, { branch, behind, conflicts, overlaps, skipped }: Drift): View => {
  const { task } = props
  const update = actionButton(props, {
    label: 'Update',
    route: 'updateTask',
    look: 'quiet',
    msg: { type: 'ClickedUpdate' },
  })
  const conflicting = html` It conflicts in ${someFiles(conflicts)}, which Update gives to its
  agent.`
  return html`${
    behind > 0
      ? html`<div class="row">
          <span class="hint grow"
            >${plural(behind, 'commit')} behind
            ${branch}.${conflicts.length > 0 ? conflicting : nothing}</span
          >
          ${allows(task, 'update') && !isInQueue(task.landing) ? update : nothing}
        </div>`
      : nothing
  }
  ${overlaps.map(({ taskId, title, files }) => html`<p class="hint">It would conflict with <a href=${taskPath(taskId)}>${title}</a> in ${someFiles(files)}.</p>`)}
  ${skipped > 0 ? html`<p class="hint">It was not compared with ${plural(skipped, 'more open task')}.</p>` : nothing}`
}

const leaveButton = (props: Props, label: string): View =>
  actionButton(props, {
    label,
    route: 'leaveQueue',
    look: 'quiet',
    msg: { type: 'ClickedLeaveQueue' },
  })

const landingRow = (props: Props): View => {
  const { landing, willLand } = props.task
  if (willLand)
    return html`<div class="row">
      <span class="hint grow">It joins the merge queue when it completes.</span
      >${leaveButton(props, 'Do not land it')}
    </div>`
  if (!landing) return nothing
  return html`<div class="row">
      <span role="status">${badge(landingBadge(landing))}</span>
      <span class="grow"></span>
      ${isInQueue(landing) ? html`<a href="/queue">See the queue</a> ${leaveButton(props, 'Leave the queue')}` : nothing}
      ${landing.state === 'failed' ? leaveButton(props, 'Dismiss') : nothing}
    </div>
    ${landing.detail ? html`<p class="plain ${landing.state === 'failed' ? '' : 'hint'}">${landing.detail}</p>` : nothing}`
}

export const hasWorkToShow = ({ base, unmerged, landing, willLand }: Task): boolean =>
  willLand || (base !== null && (unmerged || landing !== null))

/** What stands between the task's work and its base branch. */
export const readinessView = (props: Props): View => {
  const { model, task } = props
  if (!hasWorkToShow(task)) return nothing
  const isOpen = task.unmerged && !isInQueue(task.landing)
  return html`<div class="stack readiness">
    ${landingRow(props)} ${isOpen ? checkRow(props) : nothing}
    ${isOpen && model.drift ? driftRows(props, model.drift) : nothing}
    ${actionFailure(model, 'checkTask', 'stopCheck', 'leaveQueue', 'updateTask')}
  </div>`
}
