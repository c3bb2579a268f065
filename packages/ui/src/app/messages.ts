import type { Connection } from '@baton/shared'
import type * as Board from '../pages/board/messages.js'
import type * as NewTask from '../pages/new-task/messages.js'
import type * as Task from '../pages/task/messages.js'
import type { News } from './commands.js'
import type * as Agents from '../pages/agents/messages.js'
import type * as Chat from '../pages/chat/messages.js'
import type * as Workflows from '../pages/workflows/update.js'
import type * as Changes from '../pages/changes/messages.js'
import type * as Compare from '../pages/compare/update.js'

export type Msg =
  | Exclude<News, { type: 'Connected' }>
  | { readonly type: 'AddressChanged'; readonly path: string }
  | { readonly type: 'ConnectionChanged'; readonly connection: Connection }
  | { readonly type: 'VisibilityChanged'; readonly visible: boolean }
  | { readonly type: 'Copied'; readonly key: string | null }
  | { readonly type: 'Announced'; readonly text: string | null }
  | { readonly type: 'TypedToken'; readonly text: string }
  | { readonly type: 'SubmittedToken' | 'BecameLookout' | 'ClickedNotifications' }
  | { readonly type: 'NotifyingChanged'; readonly notifying: boolean }
  | { readonly type: 'Agents'; readonly msg: Agents.Msg }
  | { readonly type: 'Chat'; readonly msg: Chat.Msg }
  | { readonly type: 'Workflows'; readonly msg: Workflows.Msg }
  | { readonly type: 'Changes'; readonly msg: Changes.Msg }
  | { readonly type: 'Compare'; readonly msg: Compare.Msg }
  | { readonly type: 'Board'; readonly msg: Board.Msg }
  | { readonly type: 'NewTask'; readonly msg: NewTask.Msg }
  | { readonly type: 'Task'; readonly msg: Task.Msg }

export type Send<M> = (msg: M) => void
