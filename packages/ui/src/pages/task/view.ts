import { html, nothing } from 'lit'
import { actionFailure, cost, folderName, icon, remoteView, tokens } from '../../controls/index.js'
import type { TaskProps, View, ViewProps } from '../../core/index.js'
import { forgeLinks } from '../../features/forge/view-issues.js'
import { statusBadge } from '../../features/tasks/status.js'
import { deleteQuestion, titleView } from '../../features/tasks/view-header.js'
import type { Model, Msg } from './update.js'
import { chatPanes, transcriptPane } from './view-centre.js'
import { cancelButton, isUnderWay, menuView } from './view-menu.js'
import { edgeView, panelView, tabsView } from './view-panel.js'
import { workBadges } from '../../features/landing/badges.js'

type Props = TaskProps<Model, Msg>

const header = (props: Props): View => {
  const { model, task } = props
  return html`<header class="task-head stack">
    <div class="row title-row">
      ${titleView(props)} ${isUnderWay(props) ? cancelButton(props) : nothing} ${menuView(props)}
    </div>
    <div class="meta">
      <span role="status">${statusBadge(task)}</span>
      ${workBadges(task)} ${forgeLinks(task)}
      <span title=${task.repo}
        >${icon('folder')} ${folderName(task.repo)}${task.folder && `/${task.folder}`}</span
      >
      ${task.branch ? html`<span class="branch one-line" title=${task.branch}>${icon('branch')} ${task.branch}</span>` : nothing}
      ${task.handoffCount > 0 ? html`<span class="push">${tokens(task.usage)} · ${cost(task.usage, task.costIncomplete)}</span>` : nothing}
    </div>
    ${actionFailure(model, 'cancelTask', 'deleteTask', 'renameTask', 'exportTask', 'report', 'createTask')}
    ${actionFailure(model, 'deleteAttachment', 'trustRepo', 'setAccess', 'addRule', 'openWorktree')}
    ${deleteQuestion(props)}
  </header>`
}

const workspace = (props: Props): View => {
  const { place, panelWidth } = props.model
  const tab = place?.tab ?? null
  const shown = tab === 'chat' ? 'on-chat' : tab === null ? 'on-transcript' : 'on-panel'
  return html`<div class="workspace ${shown}" .style=${`--panel: ${panelWidth}%`}>
    ${header(props)} ${tabsView(props)}
    ${tab === 'chat' ? chatPanes(props) : html`${transcriptPane(props)} ${edgeView(props)} ${panelView(props)}`}
  </div>`
}

export const view = (props: ViewProps<Model, Msg>): View => {
  const { task } = props.model
  if (task.type === 'loaded') return workspace({ ...props, task: task.value })
  return html`<div class="narrow stack ${task.type === 'loading' ? 'appears-late' : ''}">
    ${remoteView(task, () => nothing)}
    ${task.type === 'failed' ? html`<p><a href="/">Go to the board</a></p>` : nothing}
  </div>`
}
