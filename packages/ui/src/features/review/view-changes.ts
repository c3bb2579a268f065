import { plural, totalsOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { button, checkbox, lineCounts } from '../../controls/index.js'
import { changesPath, valueOf, type MsgOf, type TaskProps, type View } from '../../core/index.js'
import { handoffSelect } from '../handoffs/chain.js'
import type * as Repository from '../repositories/repository.js'
import * as Changes from './changes.js'
import * as Comments from './comments.js'
import type * as Merge from './merge.js'
import type * as PullRequest from './pull-request.js'
import { treeView } from './summary.js'
import { commentsView, lineComments } from './view-comments.js'
import { diffView, type Props as DiffProps } from './view-diff.js'
import { mergeView } from './view-merge.js'

/** With more files than this, their tree stands above them. */
const FILES_WITHOUT_TREE = 5

type Props = TaskProps<
  Changes.Model & Comments.Model & PullRequest.Model & Repository.Model,
  MsgOf<(typeof Changes | typeof Comments | typeof Merge | typeof PullRequest)['handlers']>
>

/** What takes the merge form's place while the panel hides some of what a merge would take. */
const notShown = ({ model: { id, diff }, send }: Props): View | null => {
  if (diff.since)
    return html`<p class="hint">
      Merge takes all the work.
      ${button('Show the whole task', () => send({ type: 'ToggledOnlyNew' }), { look: 'link' })}
      first.
    </p>`
  if (diff.handoffIndex === null) return null
  return html`<p class="hint">
    Merge takes the work of every handoff. <a href=${changesPath(id)}>Show the whole task</a> first.
  </p>`
}

const toolbar = ({ model, task, send }: Props): View => {
  const { handoffIndex, unmerged, tree } = model.diff
  const files = valueOf(model.diff.files)
  const viewed = files?.filter((file) => Changes.isViewed(model, file)).length
  const layout = (label: string, split: boolean): View =>
    button(label, () => send({ type: 'ChoseLayout', split }), {
      look: 'quiet',
      pressed: model.split === split,
    })
  const hasLooked = model.onlyNew || (model.lastLook !== null && tree !== null)
  const scopes = html`${hasLooked ? checkbox('Since my last look', model.onlyNew, () => send({ type: 'ToggledOnlyNew' })) : nothing}
  ${checkbox('What Merge would change', unmerged, () => send({ type: 'ChoseUnmerged', unmerged: !unmerged }))}`
  return html`<div class="meta panel-bar diff-bar pickers">
    ${handoffSelect(task, 'The whole task', handoffIndex, (index) => send({ type: 'ChoseScope', handoffIndex: index }))}
    ${files ? html`<span>${plural(files.length, 'file')}${viewed ? `, ${viewed} viewed` : ''} ${lineCounts(totalsOf(files))}</span>` : nothing}
    <span class="row tight push">${layout('Unified', false)} ${layout('Side by side', true)}</span>
    ${task.base && handoffIndex === null ? html`<span class="row scopes">${scopes}</span>` : nothing}
  </div>`
}

const emptyText = ({ since, unmerged }: Changes.Model['diff']): string => {
  if (since) return 'Nothing has changed since your last look.'
  return unmerged
    ? 'A merge would change nothing.'
    : 'No file has changed. Edits show here as the agents make them.'
}

/** `readiness` is what other features say of the work, above the form that merges it. */
export const view = (props: Props, readiness: View): View => {
  const { model, task, send } = props
  const files = valueOf(model.diff.files) ?? []
  const diff: DiffProps = {
    model: model.diff,
    split: model.split,
    send: (msg) => send({ type: 'UsedDiff', msg }),
    commentsOn: (path) => lineComments(props, path),
    viewed: {
      has: (file) => Changes.isViewed(model, file),
      toggle: (file) => send({ type: 'ToggledViewed', file }),
    },
  }
  const tree = (): View =>
    files.length > FILES_WITHOUT_TREE
      ? treeView(files, (at) => diff.send({ type: 'WentToFile', at }))
      : nothing
  const isMergeNext =
    Comments.nonEmpty(model.comments).length === 0 && (task.unmerged || !task.merged)
  return html`${toolbar(props)}
    <follow-scroll
      class="stack panel-body"
      tabindex="0"
      role="region"
      aria-label="Diff"
      data-from-top
      data-place="changes ${task.id}"
    >
      ${guard([files], tree)} ${diffView(diff, emptyText(model.diff))}
      ${files.length > 0 && model.comments.length === 0 ? html`<p class="hint">Choose a line to see why it is there, or its number to comment on it.</p>` : nothing}
    </follow-scroll>
    ${task.base ? html`<div class="stack panel-foot">${commentsView(props)} ${readiness} ${mergeView(props, notShown(props), isMergeNext)}</div>` : nothing}`
}
