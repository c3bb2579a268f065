import type { Problem } from '@baton/shared'
import type { Action } from '../../app/action.js'
import type { LiveTask } from '../../app/live-task.js'
import type * as Diff from '../../parts/diff/update.js'
import type { Comment } from './comments.js'

export interface Model extends LiveTask {
  readonly diff: Diff.Model
  readonly fetching: boolean
  /** Whether the files may have changed since they were last asked for. */
  readonly outdated: boolean
  readonly askedAtMs: number
  readonly split: boolean
  readonly comments: readonly Comment[]
  /** The comments that are on their way to the agent. */
  readonly sending: readonly Comment[]
  /** Null until the user has typed one. */
  readonly message: string | null
  /** The branches that the user has named or confirmed. */
  readonly into: string
  readonly from: string
  readonly anyway: boolean
  /** Why the last merge or push was refused. */
  readonly refusal: Problem | null
  readonly action: Action
}
