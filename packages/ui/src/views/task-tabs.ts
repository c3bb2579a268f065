import type { Task, TaskSummary } from '@baton/shared'
import { html, type TemplateResult } from 'lit'
import { changesPath, chatPath, comparePath, taskPath } from '../app/route.js'
import { clip, firstLine } from '@baton/shared/internal'
import type { Choice } from './controls.js'

type Tab = 'Overview' | 'Chat' | 'Changes' | 'Compare'

const TITLE_CHARS = 140

export const titleText = ({ description }: TaskSummary): string =>
  clip(firstLine(description), TITLE_CHARS)

const taskTabs = ({ id, forkedFrom }: TaskSummary, current: Tab): TemplateResult => {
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

export const taskTitle = (task: TaskSummary, current: Tab): TemplateResult =>
  html`<h1>${titleText(task)}</h1>
    ${taskTabs(task, current)}`

export const handoffChoices = ({ agentChain }: Task): readonly Choice[] =>
  agentChain.map(({ agentName }, index) => ({
    value: String(index),
    text: `${index + 1}. ${agentName}`,
  }))
