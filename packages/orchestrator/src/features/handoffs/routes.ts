import { defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const handoffRoutes = defineRoutes(({ tasks }: Ports<'tasks'>) => ({
  restartTurn: (call) => runCommandOn(tasks, call, { type: 'RestartTurn', ...call.body }),
}))
