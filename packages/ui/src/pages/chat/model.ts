import type { AgentInfo, Conversation, HistoryEvent } from '@baton/shared'
import type { Action } from '../../app/action.js'
import type { ActivityWindow } from '../../app/activity-window.js'
import type { LiveTask } from '../../app/live-task.js'
import type { Remote } from '../../app/remote.js'
import type * as Needs from '../../parts/needs/model.js'

export interface Model extends LiveTask {
  readonly conversation: Remote<Conversation>
  /** The history events that are newer than `conversation`, and already count in the status. */
  readonly newer: readonly HistoryEvent[]
  /** `again` means that the task changed while the conversation was being fetched. */
  readonly fetching: 'no' | 'yes' | 'again'
  readonly activity: ActivityWindow
  /** The keys of the folded parts that are open. */
  readonly unfolded: ReadonlySet<string>
  readonly shown: number
  readonly agents: readonly AgentInfo[]
  readonly agentName: string
  readonly draft: string
  readonly needs: Needs.Model
  readonly action: Action
}
