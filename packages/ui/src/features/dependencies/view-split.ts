import { laneOf, MAX_PARTS, plural, type Part } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  actionButton,
  actionFailure,
  button,
  checkbox,
  handleSubmit,
  textArea,
} from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { shownParts, type handlers, type Model } from './split.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const partView = (
  { send }: Props,
  parts: readonly Part[],
  { description, after }: Part,
  at: number,
): View => {
  const others = [...parts.keys()].filter((other) => other !== at)
  const waitsFor = (other: number): View =>
    checkbox(`Task ${other + 1}`, after.includes(other), () =>
      send({ type: 'ToggledPartAfter', at, other }),
    )
  return html`<li class="stack readiness">
    ${textArea({ label: `Task ${at + 1}`, rows: 2, value: description, onInput: (text) => send({ type: 'TypedPart', at, text }) })}
    <div class="row wraps" role="group" aria-label="Task ${at + 1} begins after">
      ${others.length > 0 ? html`<span class="hint">After</span>` : nothing} ${others.map(waitsFor)}
      ${button('Remove', () => send({ type: 'RemovedPart', at }), { look: 'quiet push', name: `Remove task ${at + 1}` })}
    </div>
  </li>`
}

export const splitView = (props: Props): View => {
  const { model, task, send } = props
  if (laneOf(task.status) !== 'ready' || task.isChat || task.parts.length > 0) return nothing
  const parts = shownParts(model, task)
  const propose = actionButton(props, {
    label: parts.length > 0 ? 'Propose again' : 'Split',
    route: 'splitTask',
    look: 'quiet',
    msg: { type: 'ClickedProposeSplit' },
  })
  const add = (label: string): View =>
    button(label, () => send({ type: 'AddedPart' }), {
      look: 'quiet',
      disabled: parts.length >= MAX_PARTS,
    })
  if (parts.length === 0)
    return html`<div class="row">
        <span class="hint grow">A big job can be split into tasks that run side by side.</span>
        ${propose} ${add('Write the parts')}
      </div>
      ${actionFailure(model, 'splitTask')}`
  return html`<form
    class="card stack"
    aria-label="Split"
    @submit=${handleSubmit(() => send({ type: 'SubmittedSplit', start: true }))}
  >
    <h2>Split into ${plural(parts.length, 'task')}</h2>
    <ol class="stack">
      ${parts.map((part, at) => partView(props, parts, part, at))}
    </ol>
    <div class="row">${add('Add a task')} ${propose}</div>
    <div class="row">
      ${actionButton(props, { label: 'Make them and start', route: 'splitTask', look: 'primary' })}
      ${actionButton(props, { label: 'Only make them', route: 'splitTask', msg: { type: 'SubmittedSplit', start: false } })}
      ${checkbox('Land each when it is done', model.landsParts, () => send({ type: 'ToggledLandParts' }))}
    </div>
    ${actionFailure(model, 'splitTask')}
  </form>`
}
