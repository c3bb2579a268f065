import type { Access } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { actionButton, icon, select } from '../../controls/index.js'
import { valueOf, type MsgOf, type TaskProps, type View, type ViewProps } from '../../core/index.js'
import type { TaskSetup } from '../agents/setup.js'
import { chosenAccess, isHostAllowed, type Choice, type handlers, type Model } from './access.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

type ChoiceProps = ViewProps<Choice, { type: 'ChoseAccess'; access: Access }> & {
  readonly task: TaskSetup
}

const CHOICES: readonly { value: Access; text: string; hint: string }[] = [
  { value: 'ask', text: 'Ask', hint: 'Agents ask before they run a command that no rule allows.' },
  {
    value: 'sandbox',
    text: 'Sandbox',
    hint: "Agents do not ask. They can change only this task's files, and reach only the allowed hosts.",
  },
  {
    value: 'unrestricted',
    text: 'Unrestricted',
    hint: 'Agents do not ask, and can do all that you can, such as read your keys.',
  },
]

/** For the start form. */
export const accessRadios = ({ model, task, context, send }: ChoiceProps): View => {
  const chosen = chosenAccess(model, task)
  const problem = valueOf(context.server)?.sandboxProblem
  const radio = ({ value, text }: (typeof CHOICES)[number]): View =>
    html`<label class="check"
      ><input
        type="radio"
        name="access"
        .checked=${live(value === chosen)}
        ?disabled=${value === 'sandbox' && Boolean(problem)}
        @change=${() => send({ type: 'ChoseAccess', access: value })}
      />${text}</label
    >`
  return html`<div class="row" role="radiogroup" aria-label="What agents may do">
      ${CHOICES.map(radio)}
    </div>
    <p class="hint">${CHOICES.find(({ value }) => value === chosen)?.hint} ${problem}</p>`
}

/** For the message box, where it always shows. */
export const accessSelect = ({ model, task, send }: Props): View => {
  const value = chosenAccess(model, task)
  const onInput = (text: string): void =>
    send({ type: 'ChoseAccess', access: CHOICES.find((it) => it.value === text)?.value ?? value })
  return html`<span
    class="access toolbar ${value}"
    title=${CHOICES.find((it) => it.value === value)?.hint ?? nothing}
    >${select({ label: 'Permissions', value, onInput }, CHOICES)}</span
  >`
}

export const allowHostView = (props: Props, host: string): View => {
  if (isHostAllowed(props.model, props.task, host))
    return html`<span class="good-text" role="status"
      >${icon('check')} Now allowed. The agent can try again.</span
    >`
  const allow = (label: string, scope: 'task' | 'repo'): View =>
    actionButton(props, { label, route: 'addRule', msg: { type: 'AllowedHost', host, scope } })
  return html`<span class="row"
    >${allow('Allow for this task', 'task')} ${allow('Allow in this repository', 'repo')}</span
  >`
}
