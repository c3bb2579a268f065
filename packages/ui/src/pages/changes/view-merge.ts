import type { Task } from '@baton/shared'
import { allows, defaultMessage } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import { valueOf } from '../../app/remote.js'
import { actionButton } from '../../views/action-button.js'
import {
  checkbox,
  failure,
  submitted,
  textArea,
  textInput,
  type View,
} from '../../views/controls.js'
import { icon } from '../../views/icons.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'

export interface Scene {
  readonly model: Model
  readonly task: Task
  readonly context: Context
  readonly send: Send<Msg>
}

const short = (commit: string): TemplateResult => html`<code>${commit.slice(0, 8)}</code>`

const delivered = ({ merged, pushed }: Task): TemplateResult =>
  html`<div role="status">
    ${merged ? html`<p class="good-text">${icon('check')} Merged into ${merged.branch} as ${short(merged.commit)}.</p>` : nothing}
    ${
      pushed
        ? html`<p class="good-text">
            ${icon('check')} Pushed ${short(pushed.commit)} to ${pushed.remote}.
            ${/^https?:/.test(pushed.pullRequest ?? '') ? html`<a href=${pushed.pullRequest ?? ''} target="_blank" rel="noreferrer">Pull request</a>` : nothing}
          </p>`
        : nothing
    }
  </div>`

/** The way past whatever stopped the last try. */
const remedy = ({ model, task, send }: Scene): View => {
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

export const mergeView = (scene: Scene): View => {
  const { model, task, context, send } = scene
  if (!task.base) return nothing
  const push = (label: string, pullRequest: boolean): TemplateResult =>
    actionButton(model, {
      label,
      route: 'pushTask',
      onClick: () => send({ type: 'ClickedPush', pullRequest }),
    })
  const target = model.into.trim() || task.base.branch
  const form = html`${textArea({ label: 'Commit message', rows: 2, value: model.message ?? defaultMessage(task), onInput: (text) => send({ type: 'Typed', field: 'message', text }) })}
    <div class="row">
      ${actionButton(model, { label: target ? `Merge into ${target}` : 'Merge', route: 'mergeTask', look: 'primary' })}
      ${push('Push', false)}
      ${valueOf(context.server)?.opensPullRequests && !task.pushed?.pullRequest ? push('Open a pull request', true) : nothing}
    </div>
    ${failure(failureOf(model, 'mergeTask', 'pushTask', 'resolveConflicts'))} ${remedy(scene)}`
  return html`<form
    class="card stack"
    aria-label="Merge"
    @submit=${submitted(() => send({ type: 'ClickedMerge' }))}
  >
    <h2>Merge</h2>
    ${allows(task, 'merge') ? form : html`<p class="hint">You can merge once the agents have stopped.</p>`}
    ${delivered(task)}
  </form>`
}
