import type { PermissionDecision, Task } from '@baton/shared'
import { call, startAction, type Handlers, type HasAction, type MsgOf } from '../../core/index.js'

export const init = { denyReason: '' }

export type Model = HasAction & Readonly<typeof init>

export const handlers = {
  TypedDenyReason: (_, { text }: { text: string }) => [{ denyReason: text }, []],
  Decided: (model, msg: { permissionId: string; decision: PermissionDecision }, { id }) => {
    const { permissionId, decision } = msg
    const body = { decision, reason: (decision === 'deny' && model.denyReason.trim()) || null }
    return startAction(model, call('decidePermission', { params: { id, permissionId }, body }))
  },
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>
