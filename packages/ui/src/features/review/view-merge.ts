import type { Task } from '@baton/shared'
import { allows, defaultMessage } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { checkbox, handleSubmit, textArea, textInput } from '../../controls/fields.js'
import { actionButton, actionFailure, icon } from '../../controls/index.js'
import { valueOf, type TaskProps, type View } from '../../core/index.js'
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
      ${actionButton(model, { label: `Have ${task.defaultAgent} resolve it`, route: 'resolveConflicts', blocked: isWaitingForGit(model), onClick: () => send({ type: 'ClickedResolve' }) })}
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

export const mergeView = (props: Props): View => {
  const { model, task, context, send } = props
  if (!task.base) return nothing
  const blocked = isWaitingForGit(model)
  const push = (label: string, pullRequest: boolean): View => {
    const onClick = (): void => send({ type: 'ClickedPush', pullRequest })
    return actionButton(model, { label, route: 'pushTask', blocked, onClick })
  }
  // It sits beside the heading, where no button was, so that a double click on Merge misses it.
  const onClick = (): void => send({ type: 'ClickedCancel' })
  const cancel = actionButton(model.cancel, { label: 'Cancel', route: 'cancelTask', onClick })
  const target = model.into.trim() || task.base.branch
  const form = html`${textArea({ label: 'Commit message', rows: 2, value: model.commitMessage ?? defaultMessage(task), onInput: (text) => send({ type: 'Typed', field: 'commitMessage', text }) })}
    <div class="row">
      ${actionButton(model, { label: target ? `Merge into ${target}` : 'Merge', route: 'mergeTask', look: 'primary', blocked })}
      ${push('Push', false)}
      ${valueOf(context.server)?.opensPullRequests && !task.pushed?.pullRequest ? push('Open a pull request', true) : nothing}
    </div>
    ${actionFailure(model, ...gitRoutes)} ${remedy(props)}`
  const submit = handleSubmit(() => send({ type: 'ClickedMerge' }))
  return html`<form class="card stack" aria-label="Merge" @submit=${submit}>
    <div class="row merge-head">
      <h2 class="grow">Merge</h2>
      ${blocked ? cancel : nothing}
    </div>
    ${allows(task, 'merge') ? form : html`<p class="hint">You can merge once the agents have stopped.</p>`}
    ${blocked ? actionFailure(model.cancel) : nothing} ${outcome(task)}
  </form>`
}
