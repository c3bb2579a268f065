import { runCommandOn, type Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const permissionRoutes = ({ tasks }: Ports<'tasks'>): Handlers<'decidePermission'> => ({
  decidePermission: (call) => {
    const { permissionId } = call.params
    const { decision, reason = null } = call.body
    return runCommandOn(tasks, call, { type: 'DecidePermission', permissionId, decision, reason })
  },
})
