import type { Page, TaskSummary } from '@baton/shared'
import type { Lane } from '@baton/shared/internal'
import type { Remote } from '../../app/remote.js'
import type { Action } from '../../app/action.js'

export const lanes: readonly Lane[] = ['attention', 'working', 'ready', 'finished']

export interface Model {
  readonly action: Action
  readonly search: string
  readonly columns: Readonly<Record<Lane, Remote<Page<TaskSummary>>>>
  /** What the stream has said of recently changed tasks, which a slower reply must not undo. */
  readonly recent: readonly { readonly id: string; readonly task: TaskSummary | null }[]
}
