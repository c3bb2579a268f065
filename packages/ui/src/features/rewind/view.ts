import { html, nothing } from 'lit'
import { actionButton, actionFailure, icon } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { isRewound, type handlers, type Model } from './rewind.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

export const rewindButton = (props: Props, handoffIndex: number, look?: 'quiet'): View => {
  const { model, task, send } = props
  const record = task.agentChain[handoffIndex]
  // An adopted handoff has no snapshot to go back to, nor has an agent inside an event-stream program.
  const hasNoFiles = record?.startedAt !== null && record?.snapshots.before === null
  if (!record || record.rewound || hasNoFiles) return nothing
  const own = { action: model.rewindingTo === handoffIndex ? model.action : null }
  const msg = { type: 'ClickedRewind', handoffIndex } as const
  return html`${actionButton({ model: own, send }, { label: 'Rewind to before this', route: 'rewindTask', look, msg })}
  ${actionFailure(own, 'rewindTask')}`
}

export const rewindNotice = (props: Props): View => {
  const { rewind } = props.task
  if (!rewind) return nothing
  const hasGoneOn = rewind.handoffIndex !== null && !isRewound(props.task)
  const msg = { type: 'ClickedUndoRewind' } as const
  const text =
    rewind.handoffIndex === null
      ? 'A rewind was undone, and the work that followed it was set aside.'
      : `${hasGoneOn ? 'Earlier, the' : 'The'} files and the conversation were rewound to before handoff ${rewind.handoffIndex}.`
  return html`<div class="note">
      ${icon('rewind')}<span class="grow"
        >${text} ${hasGoneOn ? 'An undo sets aside what was done since.' : ''}</span
      >
      ${actionButton(props, { label: 'Undo', route: 'undoRewind', msg })}
    </div>
    ${actionFailure(props.model, 'undoRewind')}`
}
