// The event stream and the tab's title that a model calls for. The runtime keeps both in step.
import { clip, firstLine } from '@baton/shared/internal'
import { loading, valueOf } from '../core/index.js'
import type { TaskModel } from '../features/tasks/live-task.js'
import type { Model } from './model.js'
import type { Page } from './pages.js'

export interface Stream {
  readonly token: string
  /** The task whose details are wanted, or empty for none. */
  readonly focus: string
  /** Each page opens the stream anew, and loads its data once it is open. */
  readonly path: string
}

const taskOf = ({ name, model }: Page): TaskModel | null =>
  name === 'task' || name === 'chat' || name === 'changes' || name === 'compare' ? model : null

/** A hidden tab has no stream unless it is the leader: browsers allow six connections to a host. */
export const streamOf = ({ token, page, path, ...tab }: Model): Stream | null =>
  token !== null && tab.connection !== 'refused' && (tab.visible || tab.isLeader)
    ? { token, path, focus: taskOf(page)?.id ?? '' }
    : null

const TITLE_CHARS = 60

export const titleOf = ({ page, needsUser, endedWhileHidden }: Model): string => {
  const task = valueOf(taskOf(page)?.task ?? loading)
  const total = needsUser.size + endedWhileHidden.size
  const count = total > 0 ? `(${total}) ` : ''
  return `${count}${task ? `${clip(firstLine(task.description), TITLE_CHARS)} · ` : ''}Baton`
}
