import { html, type TemplateResult } from 'lit'
import { chatPath, taskPath } from '../app/route.js'

export const taskTabs = (id: string, current: 'task' | 'chat'): TemplateResult =>
  html`<nav class="row tight" aria-label="Views of the task">
    <a href=${taskPath(id)} aria-current=${current === 'task' ? 'page' : 'false'}>Overview</a>
    <a href=${chatPath(id)} aria-current=${current === 'chat' ? 'page' : 'false'}>Chat</a>
  </nav>`
