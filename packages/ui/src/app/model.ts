import type { ServerInfo } from '@baton/shared'
import type * as Board from '../pages/board/model.js'
import type * as NewTask from '../pages/new-task/model.js'
import type * as Task from '../pages/task/model.js'
import type { Remote } from './remote.js'
import type * as Agents from '../pages/agents/model.js'
import type * as Chat from '../pages/chat/model.js'
import type * as Workflows from '../pages/workflows/update.js'
import type * as Changes from '../pages/changes/model.js'
import type * as Compare from '../pages/compare/update.js'
import type * as Workers from '../pages/workers/update.js'

export type Page =
  | { readonly type: 'board'; readonly model: Board.Model }
  | { readonly type: 'new-task'; readonly model: NewTask.Model }
  | { readonly type: 'task'; readonly model: Task.Model }
  | { readonly type: 'agents'; readonly model: Agents.Model }
  | { readonly type: 'chat'; readonly model: Chat.Model }
  | { readonly type: 'workflows'; readonly model: Workflows.Model }
  | { readonly type: 'changes'; readonly model: Changes.Model }
  | { readonly type: 'compare'; readonly model: Compare.Model }
  | { readonly type: 'workers'; readonly model: Workers.Model }
  | { readonly type: 'missing' }

/** What every page's view may read. */
export interface Context {
  readonly nowMs: number
  readonly server: Remote<ServerInfo>
  /** The key of the text that was just copied. */
  readonly copied: string | null
}

export interface Model extends Context {
  readonly path: string
  readonly page: Page
  readonly token: string | null
  readonly tokenDraft: string
  readonly connection: 'connecting' | 'open' | 'lost' | 'refused'
  readonly visible: boolean
  /** Pages that the user has left, by path, so that what they typed there is not lost. */
  readonly left: ReadonlyMap<string, Page>
  /** The ids of the tasks that need the user, and of those at work. */
  readonly needsUser: ReadonlySet<string>
  readonly working: ReadonlySet<string>
  /** The tasks that have ended while the tab was hidden. */
  readonly endedUnseen: ReadonlySet<string>
  readonly notifying: boolean
  /** True in the one tab that follows events even while hidden, and that notifies. */
  readonly isLookout: boolean
  readonly announcement: string | null
}
