import type { Task } from '@baton/shared'
import { allows, defaultMessage, isInQueue } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  actionButton,
  actionFailure,
  checkbox,
  handleSubmit,
  icon,
  textArea,
  textInput,
} from '../../controls/index.js'
import { valueOf } from '../../core/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { gitRoutes, isShown, isWaitingForGit, type handlers } from './merge.js'
import type * as PullRequest from './pull-request.js'
import { followView, pullRequestForm } from './view-pull-request.js'
import { outsideLink } from '../forge/view-issues.js'
import type * as Repository from '../repositories/repository.js'

type Props = TaskProps<
  PullRequest.Model & Repository.Model,
  MsgOf<typeof handlers | typeof PullRequest.handlers>
>

const shortHash = (commit: string): View => html`<code>${commit.slice(0, 8)}</code>`

const mergedNote = ({ merged, unmerged, pullRequest }: Task): View => {
  if (!merged) return nothing
  return unmerged
    ? html`<p>The task has work that ${merged.branch} lacks.</p>`
    : html`<p class="good-text">
        ${icon('check')} Merged into
        ${merged.branch}${pullRequest?.state === 'merged' ? ' on the forge' : ''} as
        ${shortHash(merged.commit)}.
      </p>`
}

const pushedNote = ({ pushed, unpushed }: Task): View => {
  if (!pushed) return nothing
  const { commit, remote, pullRequest } = pushed
  return unpushed
    ? html`<p>
        The task has changes that ${remote} lacks. ${outsideLink(pullRequest, 'Pull request')}
      </p>`
    : html`<p class="good-text">
        ${icon('check')} Pushed ${shortHash(commit)} to ${remote}.
        ${outsideLink(pullRequest, 'Pull request')}
      </p>`
}

/** The control that deals with the reason for the last refusal. */
const remedy = ({ model, task, send }: Props): View => {
  const { reason, branch = '' } = model.refusal ?? {}
  if (reason === 'conflict')
    return html`<div class="row">
      ${actionButton({ model, send }, { label: `Have ${task.defaultAgent} resolve it`, route: 'resolveConflicts', blocked: isWaitingForGit(model), msg: { type: 'ClickedResolve' } })}
    </div>`
  if (reason === 'hook' || model.noVerify || (!reason && task.landing?.state === 'failed'))
    return checkbox('Skip the git hooks', model.noVerify, () => send({ type: 'ToggledNoVerify' }))
  if (reason === 'unfinished' || reason === 'undoes' || reason === 'markers')
    return checkbox('Go ahead anyway', model.anyway, () => send({ type: 'ToggledAnyway' }))
  if (reason === 'task_branch')
    return checkbox(`The work is on ${branch}`, model.from === branch, () =>
      send({ type: 'TypedMergeField', field: 'from', text: model.from === branch ? '' : branch }),
    )
  if (reason !== 'base_branch' && !model.into) return nothing
  const field = { label: 'Branch to merge into', value: model.into, placeholder: branch }
  return textInput({
    ...field,
    onInput: (text) => send({ type: 'TypedMergeField', field: 'into', text }),
  })
}

/** `notShown` takes the form's place while the page hides some of what a merge would take. */
export const mergeView = (props: Props, notShown: View | null, isPrimary: boolean): View => {
  const { model, task, context, send } = props
  if (!task.base) return nothing
  const isWaiting = isWaitingForGit(model)
  const blocked = isWaiting || !isShown(model)
  const { pullRequest, pushed } = task
  const hasOpenOne = pullRequest ? pullRequest.state === 'open' : Boolean(pushed?.pullRequest)
  const mayOpenOne =
    !hasOpenOne && (model.repo?.mayHaveForge || valueOf(context.server)?.opensPullRequests)
  const draftForm = pullRequestForm(props, blocked)
  // It sits where no button was, so that a double click on Merge misses it.
  const stop = {
    label: 'Cancel',
    route: 'cancelTask',
    look: 'quiet',
    msg: { type: 'ClickedCancelGit' },
  } as const
  const cancel = actionButton({ model: model.cancel, send }, stop)
  const isQueued = isInQueue(task.landing) && task.status.type !== 'waiting'
  const target = model.into.trim() || task.base.branch
  const form = html`${textArea({ label: 'Commit message', rows: 1, value: model.commitMessage ?? defaultMessage(task), onInput: (text) => send({ type: 'TypedMergeField', field: 'commitMessage', text }) })}
    <div class="row">
      ${actionButton(props, { label: 'Land', route: 'landTask', look: isPrimary && !isQueued ? 'primary' : undefined, blocked: blocked || isQueued })}
      <span title="At once, with no check and no hooks"
        >${actionButton(props, { label: target ? `Merge into ${target}` : 'Merge', route: 'mergeTask', blocked, msg: { type: 'ClickedMerge' } })}</span
      >
      ${actionButton(props, { label: 'Push', route: 'pushTask', blocked, msg: { type: 'ClickedPush' } })}
      ${mayOpenOne ? actionButton(props, { label: 'Open a pull request', route: 'draftPullRequest', blocked, msg: { type: 'ClickedDraftPullRequest' } }) : nothing}
      <span class="push">${isWaiting ? cancel : nothing}</span>
    </div>`
  const shownForm = draftForm
    ? html`${draftForm} ${isWaiting ? html`<div class="row">${cancel}</div>` : nothing}`
    : form
  // The form stands at the panel's foot, so what it has to say goes above its buttons, and moves none.
  const submit = handleSubmit(() =>
    draftForm
      ? send({ type: 'SubmittedPullRequest' })
      : isQueued || send({ type: 'ClickedLand', isReviewing: true }),
  )
  return html`<form class="stack merge" aria-label="Merge" @submit=${submit}>
    <div role="status">${mergedNote(task)} ${pushedNote(task)}</div>
    ${followView(props)} ${actionFailure(model, ...gitRoutes, 'draftPullRequest')}
    ${isWaiting ? actionFailure(model.cancel) : nothing}
    ${allows(task, 'merge') ? html`${remedy(props)} ${notShown ?? shownForm}` : html`<p class="hint">You can merge once the agents have stopped.</p>`}
  </form>`
}
