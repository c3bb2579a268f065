import { defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const permissionRoutes = defineRoutes(({ tasks }: Ports<'tasks'>) => ({
  decidePermission: (call) => {
    const { permissionId } = call.params
    const { decision, reason = null } = call.body
    return runCommandOn(tasks, call, { type: 'DecidePermission', permissionId, decision, reason })
  },
}))
