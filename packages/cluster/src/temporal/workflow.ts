// Temporal runs this in its sandbox: one turn, once. Baton's own log decides whether to try again.
import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow'
import type { Ticket } from '../protocol/queue.js'

export const turn = (
  ticket: Ticket,
  taskQueue: string,
  heartbeatTimeout: number,
  scheduleToStartTimeout: number,
): Promise<void> =>
  proxyActivities<{ runTurn: (ticket: Ticket) => Promise<void> }>({
    taskQueue,
    heartbeatTimeout,
    scheduleToStartTimeout,
    startToCloseTimeout: '30 days',
    retry: { maximumAttempts: 1 },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  }).runTurn(ticket)
