import type { ServerInfo } from '@baton/shared'
import { clip, firstLine } from '@baton/shared/internal'
import type { Remote } from '../core/index.js'
import { loading, valueOf } from '../core/remote.js'
import type { TaskModel } from '../features/tasks/live-task.js'
import type { Page } from './pages.js'

export interface Model {
  readonly path: string
  readonly page: Page
  /** Pages that the user has left, by path, so that what they typed there is not lost. */
  readonly leftPages: ReadonlyMap<string, Page>
  readonly token: string | null
  readonly tokenDraft: string
  readonly connection: 'connecting' | 'open' | 'lost' | 'refused'
  readonly server: Remote<ServerInfo>
  readonly nowMs: number
  readonly visible: boolean
  /** The ids of the tasks that need the user, and of those that are running. */
  readonly needsUser: ReadonlySet<string>
  readonly working: ReadonlySet<string>
  readonly endedWhileHidden: ReadonlySet<string>
  readonly notifying: boolean
  /** One of the open tabs is the leader. It alone notifies, and follows events while hidden. */
  readonly isLeader: boolean
  readonly copiedKey: string | null
  readonly announcement: string | null
}

/** The event stream that a model calls for. The runtime keeps it, and the title, in step. */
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
