import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, remoteView, repeatBy } from '../../controls/index.js'
import { groupAdjacent, type MsgOf, type TaskProps, type View } from '../../core/index.js'
import type * as Access from '../permissions/access.js'
import { allowHostView } from '../permissions/view-access.js'
import type { handlers, Model } from './activity.js'
import { toBlocks, type Block } from './blocks.js'
import { handoffSelect } from './chain.js'
import { blockView, foldView, type Folds } from './view-block.js'

type Props = TaskProps<Model & Access.Model, MsgOf<typeof handlers | typeof Access.handlers>>

export const activityFolds = (props: Props): Folds => ({
  isOpen: (key) => props.model.activity.expanded.has(key),
  toggle: (key) => props.send({ type: 'ToggledActivity', key }),
  allowHost: (host) => allowHostView(props, host),
})

/** What one handoff did before another spoke. A rewound one is folded. */
const stretchView = (props: Props, id: number, blocks: readonly Block[]): View => {
  const folds = activityFolds(props)
  const index = blocks[0]?.handoffIndex ?? -1
  const record = props.task.agentChain[index]
  const name = record ? `${index}. ${record.agentName}` : props.task.workflow?.name
  const all = (): View => repeatBy('id', blocks, (block) => blockView(block, folds))
  const label = `Rewound, ${plural(blocks.length, 'step')}`
  return html`${name ? html`<h3>${name}</h3>` : nothing}
  ${record?.rewound ? foldView(folds, `rewound ${id}`, label, all) : all()}`
}

const feed = (props: Props): View => {
  const { model, task, send } = props
  const { events, hasEarlier } = model.activity
  const stretches = groupAdjacent(toBlocks(events), (a, b) => a.handoffIndex === b.handoffIndex)
  if (stretches.length === 0 && !hasEarlier)
    return html`<p class="empty">
      What agents say and do shows
      here${task.handoffCount === 0 ? ', once you plan or start the task' : ''}.
    </p>`
  return html`${hasEarlier ? button('Show earlier activity', () => send({ type: 'ClickedEarlierActivity' })) : nothing}
  ${stretches.map((blocks) => stretchView(props, blocks[0].id, blocks))}`
}

const filter = ({ model, task, send }: Props): View => {
  if (task.agentChain.length < 2) return nothing
  return handoffSelect(task, 'All handoffs', model.activity.handoffIndex, (handoffIndex) =>
    send({ type: 'FilteredActivity', handoffIndex }),
  )
}

export const activityView = (props: Props, footer: View): View =>
  html`<section class="card pane activity" aria-label="Activity">
    <div class="pane-head toolbar">
      <h2>Activity</h2>
      ${filter(props)}
    </div>
    <follow-scroll class="feed stack" tabindex="0" role="group" aria-label="What the agents did"
      >${remoteView(props.model.activity.status, () => feed(props))}</follow-scroll
    >
    ${footer}
  </section>`
