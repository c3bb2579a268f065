import { html, nothing } from 'lit'
import { button, remoteView, repeatBy } from '../../controls/index.js'
import type { TaskProps, View } from '../../core/index.js'
import { toBlocks } from './blocks.js'
import { handoffSelect } from './chain.js'
import type { Model, Msg } from './update-activity.js'
import { blockView } from './view-block.js'

type Props = TaskProps<Model, Msg>

const feed = ({ model: { activity }, task, send }: Props): View => {
  const blocks = toBlocks(activity.events)
  if (blocks.length === 0 && !activity.hasEarlier)
    return html`<p class="empty">
      What agents say and do shows
      here${task.handoffCount === 0 ? ', once you plan or start the task' : ''}.
    </p>`
  return html`${activity.hasEarlier ? button('Show earlier activity', () => send({ type: 'ClickedEarlierActivity' })) : nothing}
  ${repeatBy('id', blocks, (block, at) => {
    const speaker =
      block.handoffIndex === blocks[at - 1]?.handoffIndex
        ? undefined
        : (task.agentChain[block.handoffIndex ?? -1]?.agentName ?? task.workflow?.name)
    return html`${speaker ? html`<h3>${speaker}</h3>` : nothing}
    ${blockView(block, activity.expanded.has(block.id), () => send({ type: 'ToggledActivity', id: block.id }))}`
  })}`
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
