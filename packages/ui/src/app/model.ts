import type { ServerInfo } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import type { Remote } from '../core/index.js'
import { loading, valueOf } from '../core/remote.js'
import type { TaskModel } from '../features/tasks/live-task.js'
import type { Page } from './pages.js'
import type * as Palette from './palette.js'
import type * as Requests from './requests.js'
import * as TaskList from './task-list.js'

export interface Model extends TaskList.Model, Requests.Model, Palette.Model {
  readonly path: string
  readonly page: Page
  /** Names the page. All the addresses of one task's workspace have the same key. */
  readonly pageKey: string
  /** Pages that the user has left, by their keys, so that each is as it was when they come back. */
  readonly leftPages: ReadonlyMap<string, Page>
  readonly token: string | null
  readonly tokenDraft: string
  readonly connection: 'connecting' | 'open' | 'lost' | 'refused'
  readonly server: Remote<ServerInfo>
  readonly nowMs: number
  readonly visible: boolean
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
  readonly pageKey: string
}

export const taskOf = ({ name, model }: Page): TaskModel | null =>
  name === 'task' || name === 'compare' ? model : null

/** A hidden tab has no stream unless it is the leader: browsers allow six connections to a host. */
export const streamOf = ({ token, page, pageKey, ...tab }: Model): Stream | null =>
  token !== null && tab.connection !== 'refused' && (tab.visible || tab.isLeader)
    ? { token, pageKey, focus: taskOf(page)?.id ?? '' }
    : null

const TITLE_CHARS = 60

export const titleOf = (model: Model): string => {
  const task = valueOf(taskOf(model.page)?.task ?? loading)
  const total = TaskList.needingUser(model).length + model.endedWhileHidden.size
  const count = total > 0 ? `(${total}) ` : ''
  return `${count}${task ? `${clip(task.title, TITLE_CHARS)} · ` : ''}Baton`
}
