// A server's side of Temporal.
import { fileURLToPath } from 'node:url'
import type { Temporal, Ticket } from '../protocol/queue.js'
import * as temporal from './connection.js'

/** The servers run Temporal's workflows, so that a lost turn is noticed even when no worker is left. */
const WORKFLOWS = 'baton-workflows'
/** A turn that nobody has taken by then is offered again, perhaps to another pool. */
const WAIT_MS = { pool: 60_000, worker: 3000 }
const PROBE_MS = 1000
const CALL_MS = 5000

const { clients, workers } = temporal

const idOf = ({ taskId, handoffIndex, attempt }: Ticket): string =>
  `baton-${taskId}-${handoffIndex}-${attempt}`

export const openQueue: Temporal['openQueue'] = async (settings, heartbeatMs, report) => {
  const { namespace } = settings
  const native = await temporal.connect(settings)
  const connection = clients.Connection.lazy(temporal.optionsOf(settings))
  const { workflow } = new clients.Client({ connection, namespace })
  const modules = ['node_modules', ...(temporal.requireHere.resolve.paths('webpack') ?? [])]
  const workflowBundle = await workers.bundleWorkflowCode({
    workflowsPath: fileURLToPath(new URL('temporal-workflow.js', import.meta.url)),
    logger: temporal.quietLogger,
    webpackConfigHook: (config) => ({ ...config, resolve: { ...config.resolve, modules } }),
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
  const withDeadline = <A>(call: () => Promise<A>): Promise<A> =>
    connection.withDeadline(Date.now() + CALL_MS, call)
  const ignoreIfEnded = (error: unknown): void => {
    if (error instanceof clients.WorkflowFailedError) return
    if (!(error instanceof clients.WorkflowNotFoundError)) throw error
  }
  let wasReached = true
  const noteReached = (isReached: boolean): void => {
    if (isReached && !wasReached) report('Temporal answers again.')
    if (!isReached && wasReached) report('Temporal does not answer. New turns wait until it does.')
    wasReached = isReached
  }
  return {
    namespace,
    heartbeatMs,
    offer: (ticket, to) =>
      withDeadline(() =>
        workflow.start('turn', {
          workflowId: idOf(ticket),
          taskQueue: WORKFLOWS,
          args: [ticket, temporal.queueOf(to), heartbeatMs, WAIT_MS[to.type]],
          workflowIdConflictPolicy: 'USE_EXISTING',
        }),
      ).then(
        () => noteReached(true),
        (error: unknown) => (noteReached(false), Promise.reject(error)),
      ),
    ended: (ticket, signal) =>
      // The client takes no notice of an abort while it waits to try again.
      new Promise((resolve, reject) => {
        signal.addEventListener('abort', reject, { once: true })
        connection
          .withAbortSignal(signal, () => workflow.getHandle(idOf(ticket)).result())
          .catch(ignoreIfEnded)
          .then(resolve, reject)
          .finally(() => signal.removeEventListener('abort', reject))
      }),
    cancel: (ticket) =>
      withDeadline(() => workflow.getHandle(idOf(ticket)).cancel()).catch(ignoreIfEnded),
    isReachable: () => temporal.probe(connection, namespace, PROBE_MS).then(Boolean, () => false),
    close: async () => {
      if (worker.getState() === 'RUNNING') worker.shutdown()
      await running
      await Promise.all([native.close(), connection.close()])
    },
  }
}
