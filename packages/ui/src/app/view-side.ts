import type { TaskSummary } from '@baton/shared'
import { html, nothing } from 'lit'
import { button, folderName, icon, lineCounts, navLink, repeatBy } from '../controls/index.js'
import { groupAdjacent, mainPathOf, valueOf, type Send, type View } from '../core/index.js'
import { badgeOf } from '../features/tasks/status.js'
import { taskOf, type Model } from './model.js'
import { listedTasks, needingUser } from './task-list.js'
import type { Msg } from './update.js'
import type { Badge } from '../controls/index.js'
import { checkBadges, progressBadge } from '../features/landing/badges.js'

/** A task that is still in memory opens where it was left. */
const pathTo = ({ leftPages }: Model, task: TaskSummary): string => {
  const page = leftPages.get(`/tasks/${task.id}`)
  return page?.name === 'task' ? page.model.path : mainPathOf(task)
}

/** For completed work, what has become of it says more than that it is completed. */
const rowBadge = (task: TaskSummary): Badge => {
  const { status, check } = task
  const isFailing = check?.state === 'failed' || check?.state === 'running'
  const later = progressBadge(task) ?? (isFailing ? checkBadges[check.state] : null)
  return (status.type === 'completed' && later) || badgeOf(task)
}

const row = (model: Model, task: TaskSummary): View => {
  const [label, name, tone] = rowBadge(task)
  const isOpen = taskOf(model.page)?.id === task.id
  return html`<li>
    <a
      id="task-${task.id}"
      class="task-row ${tone}"
      href=${isOpen ? model.path : pathTo(model, task)}
      title=${task.title}
      data-task-id=${task.id}
      aria-current=${isOpen ? 'page' : 'false'}
    >
      ${icon(name)}<span class="one-line">${task.title}</span>
      <span class="standing"
        ><span class="grow one-line">${task.forkedFrom ? `Fork · ${label}` : label}</span
        >${task.diffSize?.count ? lineCounts(task.diffSize) : nothing}</span
      >
    </a>
  </li>`
}

const taskList = (model: Model, send: Send<Msg>): View => {
  const groups = groupAdjacent(listedTasks(model), (a, b) => a.repo === b.repo)
  const repos = groups.map((tasks) => ({ repo: tasks[0].repo, tasks }))
  const hold = (): void => send({ type: 'EnteredList' })
  // A row that is removed loses the focus in the middle of drawing, when no message may be sent.
  const release = (): void => queueMicrotask(() => send({ type: 'LeftList' }))
  const onKey = ({ key }: KeyboardEvent): void => void (key === 'Tab' && hold())
  const isEmpty = repos.length === 0 && model.listsDue === 0
  return html`<nav
    class="task-list"
    aria-label="Tasks"
    @pointerenter=${hold}
    @pointerleave=${release}
    @keyup=${onKey}
    @focusout=${release}
  >
    ${repeatBy(
      'repo',
      repos,
      ({ repo, tasks }) =>
        html`<p class="repo-name one-line" title=${repo}>${folderName(repo)}</p>
          <ul>
            ${repeatBy('id', tasks, (task) => row(model, task))}
          </ul>`,
    )}
    ${isEmpty ? html`<p class="empty">Your tasks will be listed here.</p>` : nothing}
  </nav>`
}

const attentionLink = (count: number): View =>
  html`<a class="badge attention" href="/">${count} ${count === 1 ? 'needs' : 'need'} you</a>`

export const sideView = (model: Model, send: Send<Msg>): View => {
  const { page, notifying, server, isListOpen } = model
  const waiting = needingUser(model).length
  const open = (dialog: 'palette' | 'keys') => () => send({ type: 'ChoseDialog', dialog })
  return html`<header class="side ${isListOpen ? 'open' : ''}">
    <div class="row side-head">
      <a class="brand" href="/">${icon('baton')} Baton</a>
      ${waiting > 0 ? attentionLink(waiting) : nothing}
      <span class="row tight push">
        ${button('', open('palette'), { look: 'quiet', icon: 'search', name: 'Search (Ctrl+K)' })}
        ${button('Tasks', () => send({ type: 'ToggledList' }), { look: 'quiet only-narrow', icon: 'list', expanded: isListOpen })}
      </span>
    </div>
    <a class="button new-task" href="/new">${icon('plus')} New task</a>
    ${taskList(model, send)}
    <nav class="row tight side-foot" aria-label="Main">
      ${navLink('Board', '/', page.name === 'board')}
      ${navLink('Queue', '/queue', page.name === 'queue')}
      ${navLink('Schedules', '/schedules', page.name === 'schedules')}
      ${navLink('Races', '/races', page.name === 'races')}
      ${navLink('Replays', '/replays', page.name === 'replays')}
      ${navLink('Why', '/files', page.name === 'files')}
      ${navLink('Spending', '/spending', page.name === 'spending')}
      ${navLink('Agents', '/agents', page.name === 'agents')}
      ${navLink('Workflows', '/workflows', page.name === 'workflows')}
      ${navLink('Rules', '/rules', page.name === 'rules')}
      ${valueOf(server)?.hasWorkers ? navLink('Workers', '/workers', page.name === 'workers') : nothing}
      ${button(`Notifications ${notifying ? 'on' : 'off'}`, () => send({ type: 'ClickedNotifications' }), { look: 'quiet', icon: 'bell', pressed: notifying })}
      ${button('Keys', open('keys'), { look: 'quiet push' })}
    </nav>
  </header>`
}
