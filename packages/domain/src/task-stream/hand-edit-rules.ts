// Only the whole task can say whether anything but the user's hand was writing its files.
import * as E from 'fp-ts/lib/Either.js'
import type { HandEditFact } from '../handoffs/hand-edits.js'
import type { Decision } from '../stream/refusal.js'
import type { TaskState } from './evolve.js'

/** Whether an agent, a workflow's code or a setup command may be writing in the task's own worktree. */
const hasOtherWriter = (task: TaskState): boolean =>
  task.openHandoffs.some(({ stage, worktree }) => stage.type === 'running' && worktree === null) ||
  task.executor.stage !== 'none' ||
  task.settingUp ||
  task.terminal !== null

export const handEditRules = {
  /** It is dropped if another snapshot was recorded first, or the changes may not be the user's. */
  NoteHandEdits: (task: TaskState, edit: Omit<HandEditFact, 'type'>): Decision<HandEditFact> => {
    const isByHand = task.checkedSnapshot === edit.previous && !hasOtherWriter(task)
    return E.right(isByHand ? [{ ...edit, type: 'EditedByHand' }] : [])
  },
}
