// The end of the transcript of a task whose work is over: what came of it, and the way to its base branch.
import type { Task } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, icon, lineCounts } from '../../controls/index.js'
import { changesPath, type TaskProps, type View } from '../../core/index.js'
import { canLand } from '../../features/landing/landing.js'
import { hasWorkToShow, readinessView } from '../../features/landing/view-landing.js'
import { isWaitingForGit } from '../../features/review/merge.js'
import { heldCard } from '../../features/review/view-pull-request.js'
import { shows } from '../../features/tasks/layout.js'
import { warningOf } from '../../features/tasks/status.js'
import type { Model, Msg } from './update.js'

type Props = TaskProps<Model, Msg>

const mergeState = ({ merged, unmerged }: Task): string => {
  if (!merged) return 'Your own checkout is untouched.'
  return unmerged ? `It has work that ${merged.branch} lacks.` : `Merged into ${merged.branch}.`
}

const isHeld = ({ status }: Task): boolean =>
  status.type === 'waiting' && status.reason === 'landing'

/** While the changes show, their panel has these controls. */
const nextSteps = (props: Props): View => {
  const { model, task } = props
  const { merged, unmerged, diffSize } = task
  const isReviewing = shows(model, 'changes')
  const isOpen = diffSize?.count !== 0 && (unmerged || !merged)
  const land = actionButton(props, {
    label: isHeld(task) ? 'Land again' : 'Land',
    route: 'landTask',
    look: 'primary',
    blocked: isWaitingForGit(model),
    msg: { type: 'ClickedLand', isReviewing: false },
  })
  const size = diffSize && html`${plural(diffSize.count, 'file')} ${lineCounts(diffSize)} ·`
  return html`${isReviewing ? nothing : html`${readinessView(props)} ${actionFailure(model, 'landTask')}`}
    <div class="row">
      ${!isReviewing && (canLand(task) || isHeld(task)) ? land : nothing}
      <a class="button" href=${changesPath(task.id)}
        >${isOpen ? 'Review the changes and merge' : 'Review the changes'}</a
      >
      <span class="hint">${size} ${mergeState(task)}</span>
    </div>`
}

const completedCard = (props: Props): View => {
  const { task } = props
  const warning = warningOf(task)
  const last = task.agentChain.findLast(
    ({ parentIndex, rewound }) => parentIndex === null && !rewound,
  )
  const report = last?.completionReport
  const summary = report?.status === 'complete' && !task.workflow ? report.summary : null
  return html`<section class="card stack" aria-label="Outcome">
    <h2 class=${warning ? 'warning-text' : 'good-text'}>
      ${icon(warning ? 'alert' : 'check')} ${warning ?? 'Completed'}
    </h2>
    ${summary ? html`<p class="plain tall" tabindex="0">${summary}</p>` : nothing}
    ${task.base ? nextSteps(props) : nothing}
  </section>`
}

export const outcomeView = (props: Props): View => {
  const { model, task } = props
  if (task.status.type === 'completed') return completedCard(props)
  if (task.status.type === 'waiting' && task.status.reason === 'pull_request')
    return heldCard(props, task.status.detail)
  const isReviewing = shows(model, 'changes')
  if (isHeld(task))
    return html`<section class="card stack attention" aria-label="Outcome">
      <h2>It cannot land without you</h2>
      ${isReviewing ? html`<p class="plain">${task.landing?.detail}</p>` : nothing}
      ${nextSteps(props)}
    </section>`
  const isOnItsWay = hasWorkToShow(task) && (task.landing !== null || task.willLand)
  return isOnItsWay && !isReviewing ? readinessView(props) : nothing
}
