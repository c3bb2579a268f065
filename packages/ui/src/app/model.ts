import type { Connection, ServerInfo } from '@baton/shared'
import type { Remote } from '../core/remote.js'
import type { PartMsg, RuntimeMsg } from '../core/update.js'
import type { Page, PageMessages } from './update-pages.js'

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

export type Msg =
  | Exclude<RuntimeMsg, { type: 'Connected' }>
  | { readonly type: 'Page'; readonly msg: PartMsg<PageMessages> }
  | { readonly type: 'AddressChanged'; readonly path: string }
  | { readonly type: 'ConnectionChanged'; readonly connection: Connection }
  | { readonly type: 'VisibilityChanged'; readonly visible: boolean }
  | { readonly type: 'ClickedCopy'; readonly key: string; readonly text: string }
  | { readonly type: 'Copied'; readonly key: string | null }
  | { readonly type: 'Announced'; readonly text: string | null }
  | { readonly type: 'TypedToken'; readonly text: string }
  | { readonly type: 'SubmittedToken' | 'BecameLeader' | 'ClickedNotifications' }
  | { readonly type: 'NotifyingChanged'; readonly notifying: boolean }
