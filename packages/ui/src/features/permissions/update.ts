import type { PermissionDecision, Task } from '@baton/shared'
import { startAction, type HasAction } from '../../core/action.js'
import { call, type Update } from '../../core/update.js'

export interface Model extends HasAction {
  readonly denyReason: string
}

export type Msg =
  | { readonly type: 'TypedDenyReason'; readonly text: string }
  | {
      readonly type: 'Decided'
      readonly permissionId: string
      readonly decision: PermissionDecision
    }

export const init = { denyReason: '' }

export const update = (model: Model, msg: Msg, { id }: Task): Update<Model> => {
  switch (msg.type) {
    case 'TypedDenyReason':
      return [{ ...model, denyReason: msg.text }, []]
    case 'Decided': {
      const { permissionId, decision } = msg
      const body = { decision, reason: (decision === 'deny' && model.denyReason.trim()) || null }
      return startAction(model, call('decidePermission', { params: { id, permissionId }, body }))
    }
  }
}
