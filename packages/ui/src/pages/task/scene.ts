import type { HandoffRecord, Task } from '@baton/shared'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'

/** What each part of the task page is drawn from. */
export interface Scene {
  readonly model: Model
  readonly task: Task
  readonly context: Context
  readonly send: Send<Msg>
}

/** How many callers stand above a handoff. */
export const depthOf = (chain: readonly HandoffRecord[], index: number): number => {
  const parent = chain[index]?.parentIndex ?? null
  return parent === null || parent >= index ? 0 : 1 + depthOf(chain, parent)
}
