import type { ServerInfo } from '@baton/shared'
import type { Remote } from '../core/index.js'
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
