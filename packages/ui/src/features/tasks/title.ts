import type { TaskSummary } from '@baton/shared'
import { clip, firstLine } from '@baton/shared/internal'
import { html } from 'lit'
import { changesPath, chatPath, comparePath, taskPath } from '../../core/paths.js'
import type { View } from '../../core/view.js'

type Tab = 'Overview' | 'Chat' | 'Changes' | 'Compare'

const TITLE_CHARS = 140

export const titleText = ({ description }: TaskSummary): string =>
  clip(firstLine(description), TITLE_CHARS)

const taskTabs = ({ id, forkedFrom }: TaskSummary, current: Tab): View => {
  const tabs = {
    Overview: taskPath(id),
    Chat: chatPath(id),
    Changes: changesPath(id),
    ...(forkedFrom && { Compare: comparePath(id) }),
  }
  return html`<nav class="row tight" aria-label="Views of the task">
    ${Object.entries(tabs).map(([name, path]) => html`<a href=${path} aria-current=${name === current ? 'page' : 'false'}>${name}</a>`)}
  </nav>`
}

export const taskTitle = (task: TaskSummary, current: Tab): View =>
  html`<h1>${titleText(task)}</h1>
    ${taskTabs(task, current)}`
