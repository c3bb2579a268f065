import type { Permission, PermissionDecision } from '@baton/shared'
import { plural, revealHidden } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionCard, button, icon, textInput } from '../../controls/index.js'
import { patchLines } from '../../controls/patch-lines.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { ruleFor, type handlers, type Model } from './permission-card.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

/** A folder in the worktree is named from its top, and any other in full. */
const folderView = ({ task: { worktree } }: Props, { tool, folder }: Permission): View => {
  if (folder === null)
    return tool === 'Bash'
      ? html`<p class="hint">Its program does not say in which folder this runs.</p>`
      : nothing
  const rest =
    worktree && `${folder}/`.startsWith(`${worktree}/`) && !folder.includes('..')
      ? folder.slice(worktree.length + 1)
      : null
  if (rest === null)
    return html`<p class="note warning">
      ${icon('folder')}<span>Runs in <code>${revealHidden(folder)}</code></span>
    </p>`
  return html`<p class="hint" title=${folder}>
    ${icon('folder')} Runs in ${rest ? html`<code>${revealHidden(rest)}</code> of` : nothing} the
    task's worktree
  </p>`
}

const ruleView = ({ model, send }: Props, asked: Permission): View => {
  const value = ruleFor(model, asked)
  const onInput = (text: string): void => send({ type: 'TypedRule', text })
  const suggestion = (rule: string): View =>
    button(html`<code>${revealHidden(rule)}</code>`, () => onInput(rule), {
      look: 'quiet',
      pressed: rule === value,
    })
  const placeholder = 'With no rule, only exactly this is allowed for the task'
  return html`${textInput({ label: 'Rule for next time', value, onInput, placeholder })}
  ${asked.suggestions.length > 1 ? html`<div class="row suggested-rules" role="group" aria-label="Suggested rules">${asked.suggestions.map(suggestion)}</div>` : nothing}`
}

export const permissionView = (props: Props, asked: Permission): View => {
  const { model, task, send } = props
  const { permissionId, agentName, tool, detail, patch } = asked
  const deny = { type: 'Decided', permissionId, decision: 'deny' } as const
  const choice = (
    label: string,
    decision: PermissionDecision,
    look?: 'primary' | 'danger',
  ): View => {
    const blocked = model.gonePromptId !== null
    return actionButton(props, {
      label,
      look,
      blocked,
      route: 'decidePermission',
      msg: { ...deny, decision },
    })
  }
  const others = task.permissions.length - 1
  const body = html`<pre class="whole">${revealHidden(detail)}</pre>
    ${folderView(props, asked)}
    ${patch ? html`<pre class="whole">${patchLines(revealHidden(patch.replaceAll('\r\n', '\n')).trimEnd().split('\n'))}</pre>` : nothing}
    ${ruleView(props, asked)}
    <div class="row">
      ${choice('Allow once', 'once', 'primary')} ${choice('Allow for this task', 'task')}
      ${ruleFor(model, asked).trim() ? choice('Allow in this repository', 'repo') : nothing}
    </div>`
  const onInput = (text: string): void => send({ type: 'TypedDenyReason', text })
  const denial = html`<div class="row end">
    <div class="grow">
      ${textInput({ label: 'Reason, if you deny', value: model.denyReason, onInput })}
    </div>
    ${choice('Deny', 'deny', 'danger')}
  </div>`
  // Enter in the rule's field must not deny, so the form itself submits nothing.
  const submit = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && event.target instanceof HTMLInputElement) send(deny)
  }
  return actionCard(
    props,
    { title: `${agentName} wants to use ${tool}` },
    html`${body}
      <div @keydown=${submit}>${denial}</div>
      ${others > 0 ? html`<p class="hint">${plural(others, 'more request')} after this one.</p>` : nothing}`,
  )
}
