import { fileURLToPath } from 'node:url'
import { Ticket } from '@baton/orchestrator/for-cluster'
import { match } from '@baton/shared/internal'
import type * as Activity from '@temporalio/activity'
import { requireHere } from '../optional.js'
import type { Temporal } from '../temporal.js'
import { clients, connect, queueOfPool, quietLogger, workers } from './connecting.js'
import { createRequire } from 'node:module'

/** The servers run the workflows, so that a turn is seen to be lost even when no worker is left. */
const WORKFLOWS = 'baton-workflows'
const BEAT_MS = 1000
const CALL_MS = 5000

const idOf = ({ taskId, handoffIndex, attempt }: Ticket): string =>
  `baton-${taskId}-${handoffIndex}-${attempt}`

const openQueue: Temporal['openQueue'] = async (settings, heartbeatMs, report) => {
  const { namespace } = settings
  const { connection, native } = await connect(settings)
  const { workflow } = new clients.Client({ connection, namespace })
  const workflowBundle = await workers.bundleWorkflowCode({
    workflowsPath: fileURLToPath(new URL('temporal-workflow.js', import.meta.url)),
    logger: quietLogger,
    webpackConfigHook: (config) => ({
      ...config,
      resolve: {
        ...config.resolve,
        modules: ['node_modules', ...(requireHere.resolve.paths('webpack') ?? [])],
      },
    }),
  })
  // With no cache, no workflow is tied to a server that may die.
  const worker = await workers.Worker.create({
    connection: native,
    namespace,
    taskQueue: WORKFLOWS,
    workflowBundle,
    maxCachedWorkflows: 0,
  })
  const running = worker.run().catch(report)
  const briefly = <A>(call: () => Promise<A>): Promise<A> =>
    connection.withDeadline(Date.now() + CALL_MS, call)
  const unlessGone = (error: unknown): void => {
    if (!(
      error instanceof clients.WorkflowFailedError || error instanceof clients.WorkflowNotFoundError
    ))
      throw error
  }
  return {
    offer: async (ticket, pool) =>
      void (await briefly(() =>
        workflow.start('turn', {
          workflowId: idOf(ticket),
          taskQueue: WORKFLOWS,
          args: [ticket, queueOfPool(pool), heartbeatMs],
          workflowIdConflictPolicy: 'USE_EXISTING',
        }),
      )),
    ended: (ticket, signal) =>
      // The client takes no notice of an abort while it waits to try again.
      new Promise((resolve, reject) => {
        signal.addEventListener('abort', reject, { once: true })
        connection
          .withAbortSignal(signal, () => workflow.getHandle(idOf(ticket)).result())
          .then(() => undefined, unlessGone)
          .then(resolve, reject)
          .finally(() => signal.removeEventListener('abort', reject))
      }),
    cancel: (ticket) =>
      briefly(() => workflow.getHandle(idOf(ticket)).cancel()).then(() => undefined, unlessGone),
    isUp: () =>
      connection
        .withDeadline(Date.now() + BEAT_MS, () =>
          connection.workflowService.describeNamespace({ namespace }),
        )
        .then(
          () => true,
          () => false,
        ),
    close: async () => {
      if (worker.getState() === 'RUNNING') worker.shutdown()
      await running
      await Promise.all([native.close(), connection.close()])
    },
  }
}

const takeTurns: Temporal['takeTurns'] = async (
  settings,
  { name, pool, capacity, drainMs, take },
) => {
  const { connection, native } = await connect(settings)
  await connection.close()
  const { Context }: typeof Activity = createRequire(requireHere.resolve('@temporalio/worker'))(
    '@temporalio/activity',
  )
  const runTurn = async (payload: unknown): Promise<void> => {
    const [context, ticket] = [Context.current(), match(Ticket, payload)]
    const beating = setInterval(() => context.heartbeat(), BEAT_MS / 2)
    if (ticket) await take(ticket, context.cancellationSignal)
    clearInterval(beating)
  }
  const worker = await workers.Worker.create({
    ...{
      connection: native,
      namespace: settings.namespace,
      identity: name,
      taskQueue: queueOfPool(pool),
      activities: { runTurn },
    },
    maxConcurrentActivityTaskExecutions: capacity,
    // A cancel comes as the answer to a heartbeat.
    maxHeartbeatThrottleInterval: BEAT_MS,
    shutdownGraceTime: drainMs,
  })
  return { ended: worker.run().finally(() => native.close()), drain: () => worker.shutdown() }
}

export const temporal: Temporal = { openQueue, takeTurns }
