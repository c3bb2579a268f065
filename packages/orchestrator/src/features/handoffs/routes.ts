import { runCommandOn, type Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const handoffRoutes = ({ tasks }: Ports<'tasks'>): Handlers<'restartTurn'> => ({
  restartTurn: (call) =>
    runCommandOn(tasks, call, {
      type: 'RestartTurn',
      handoffIndex: call.body.handoffIndex ?? null,
    }),
})
