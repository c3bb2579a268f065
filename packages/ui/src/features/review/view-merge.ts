import type { Task } from '@baton/shared'
import { allows, defaultMessage } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { checkbox, handleSubmit, textArea, textInput } from '../../controls/fields.js'
import { icon } from '../../controls/icons.js'
import { valueOf } from '../../core/remote.js'
import type { TaskProps, View } from '../../core/view.js'
import { gitRoutes, isWaitingForGit, type Model, type Msg } from './update-merge.js'

type Props = TaskProps<Model, Msg>

const shortHash = (commit: string): View => html`<code>${commit.slice(0, 8)}</code>`

const outcome = ({ merged, pushed }: Task): View =>
  html`<div role="status">
    ${merged ? html`<p class="good-text">${icon('check')} Merged into ${merged.branch} as ${shortHash(merged.commit)}.</p>` : nothing}
    ${
      pushed
        ? html`<p class="good-text">
            ${icon('check')} Pushed ${shortHash(pushed.commit)} to ${pushed.remote}.
            ${/^https?:/.test(pushed.pullRequest ?? '') ? html`<a href=${pushed.pullRequest ?? ''} target="_blank" rel="noreferrer">Pull request</a>` : nothing}
          </p>`
        : nothing
    }
  </div>`

/** The control that deals with the reason for the last refusal. */
const remedy = ({ model, task, send }: Props): View => {
  const { reason, branch = '' } = model.refusal ?? {}
  if (reason === 'conflict')
    return html`<div class="row">
      ${actionButton(model, { label: `Have ${task.defaultAgent} resolve it`, route: 'resolveConflicts', onClick: () => send({ type: 'ClickedResolve' }) })}
    </div>`
  if (reason === 'unfinished')
    return checkbox('Go ahead anyway', model.anyway, () => send({ type: 'ToggledAnyway' }))
  if (reason === 'task_branch')
    return checkbox(`The work is on ${branch}`, model.from === branch, () =>
      send({ type: 'Typed', field: 'from', text: model.from === branch ? '' : branch }),
    )
  return reason === 'base_branch' || model.into
    ? textInput({
        label: 'Branch to merge into',
        value: model.into,
        placeholder: branch,
        onInput: (text) => send({ type: 'Typed', field: 'into', text }),
      })
    : nothing
}

/** It sits beside the heading, where no button was, so that a double click on Merge misses it. */
const cancelButton = ({ model, send }: Props): View => {
  const onClick = (): void => send({ type: 'ClickedCancel' })
  return isWaitingForGit(model)
    ? actionButton(model.cancel, { label: 'Cancel', route: 'cancelTask', onClick })
    : nothing
}

export const mergeView = (props: Props): View => {
  const { model, task, context, send } = props
  if (!task.base) return nothing
  const push = (label: string, pullRequest: boolean): View =>
    actionButton(model, {
      label,
      route: 'pushTask',
      onClick: () => send({ type: 'ClickedPush', pullRequest }),
    })
  const target = model.into.trim() || task.base.branch
  const form = html`${textArea({ label: 'Commit message', rows: 2, value: model.commitMessage ?? defaultMessage(task), onInput: (text) => send({ type: 'Typed', field: 'commitMessage', text }) })}
    <div class="row">
      ${actionButton(model, { label: target ? `Merge into ${target}` : 'Merge', route: 'mergeTask', look: 'primary' })}
      ${push('Push', false)}
      ${valueOf(context.server)?.opensPullRequests && !task.pushed?.pullRequest ? push('Open a pull request', true) : nothing}
    </div>
    ${actionFailure(model, ...gitRoutes)} ${remedy(props)}`
  return html`<form
    class="card stack"
    aria-label="Merge"
    @submit=${handleSubmit(() => send({ type: 'ClickedMerge' }))}
  >
    <div class="row merge-head">
      <h2 class="grow">Merge</h2>
      ${cancelButton(props)}
    </div>
    ${allows(task, 'merge') ? form : html`<p class="hint">You can merge once the agents have stopped.</p>`}
    ${actionFailure(model.cancel)} ${outcome(task)}
  </form>`
}
