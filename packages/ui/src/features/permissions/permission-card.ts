// Answers the permission that a task waits for.
import type { Permission, PermissionDecision, Task } from '@baton/shared'
import { call, startAction } from '../../core/index.js'
import type { Handlers, HasAction, Update } from '../../core/index.js'

/** Longer than a double click, whose second half must not land on the next prompt. */
const SETTLE_MS = 800

export interface Model extends HasAction {
  /** The prompt that is shown. What is typed below belongs to it alone. */
  readonly promptId: string | null
  readonly denyReason: string
  /** Null until the user picks or edits a rule. */
  readonly ruleDraft: string | null
  /** A prompt that has only just gone. Until this is null again, no other can be answered. */
  readonly gonePromptId: string | null
}

export const init = { promptId: null, denyReason: '', ruleDraft: null, gonePromptId: null }

export const ruleFor = ({ ruleDraft }: Model, asked: Permission): string =>
  ruleDraft ?? asked.suggestions[0] ?? ''

export const handlers = {
  TypedDenyReason: (_, { text }: { text: string }) => [{ denyReason: text }, []],
  TypedRule: (_, { text }: { text: string }) => [{ ruleDraft: text }, []],
  Decided: (model, msg: { permissionId: string; decision: PermissionDecision }, task) => {
    const { permissionId, decision } = msg
    const asked = task.permissions.find((it) => it.permissionId === permissionId)
    if (!asked || model.gonePromptId) return [model, []]
    const reason = (decision === 'deny' && model.denyReason.trim()) || null
    const rule = (['task', 'repo'].includes(decision) && ruleFor(model, asked).trim()) || null
    const request = { params: { id: task.id, permissionId }, body: { decision, reason, rule } }
    return startAction(model, call('decidePermission', request))
  },
} satisfies Handlers<Model, Task>

/** Starts afresh whenever another prompt is shown, whoever answered the last. */
export const sync = (
  { promptId: gone, gonePromptId }: Model,
  task: Task,
): Update<Partial<Model>> => {
  const promptId = task.permissions[0]?.permissionId ?? null
  if (promptId === gone) return [{}, []]
  const next = { ...init, promptId, gonePromptId: gone ?? gonePromptId }
  return [next, gone ? [{ type: 'Wait', key: gone, ms: SETTLE_MS }] : []]
}
