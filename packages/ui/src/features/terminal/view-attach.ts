import type { Task } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, actionCard, copyButton } from '../../controls/index.js'
import { valueOf } from '../../core/index.js'
import type { Context, HasAction, MsgOf, View, ViewProps } from '../../core/index.js'
import type { handlers } from './attach.js'

/** The command line takes the start of an id. */
const ID_CHARS = 8

export const attachCommand = ({ id, talkingTo }: Task, context: Context): View => {
  const program = valueOf(context.server)?.programs.find(
    (it) => it.provider === talkingTo?.provider,
  )
  if (!program?.can.terminal) return nothing
  const command = `baton attach ${id.slice(0, ID_CHARS)}`
  return html`<div class="row tight stays" title="Opens this conversation in ${program.label}">
    <code class="grow">${command}</code
    >${copyButton(context, 'the attach command', 'attach', command)}
  </div>`
}

export const attachedCard = (props: ViewProps<HasAction, MsgOf<typeof handlers>>): View => {
  const msg = { type: 'ClickedDetach' } as const
  const body = html`<p>
      The conversation is open in the program's own terminal, and comes back when you leave the
      program. If that terminal is gone, take it back here. What happened there goes on record.
    </p>
    <div class="row">
      ${actionButton(props, { label: 'Take the conversation back', route: 'detachTask', msg })}
    </div>`
  return actionCard(props, { title: 'In the terminal', tone: 'neutral' }, body)
}
