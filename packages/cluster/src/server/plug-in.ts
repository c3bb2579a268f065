// What the cluster adds to a server.
import type { Repositories } from '@baton/git'
import { fromPromise, type SharedStore, type WorkerPool } from '@baton/orchestrator'
import type { Store } from '@baton/store'
import type { TurnQueue } from '../protocol/queue.js'
import { startOwnership } from './ownership.js'
import { runRemoteTurn } from './remote-turn.js'
import { sharedCommits } from './shared-commits.js'
import { workerRouter } from './worker-routes.js'

export const workerPool = (queue: TurnQueue): WorkerPool => ({
  runTurn: (ports, run) => fromPromise(() => runRemoteTurn({ ports, queue }, run)),
  router: (ports) => workerRouter(ports, queue),
  isReachable: queue.isReachable,
})

/** Null for a store that only one server uses. */
export const sharedStoreOf = (
  store: Store,
  repos: Repositories,
  report: (error: unknown) => void,
): SharedStore | null => {
  const { cluster } = store
  if (!cluster) return null
  return {
    commits: sharedCommits({ store, cluster, repos }),
    startOwnership: (tasks, look, stopping) =>
      startOwnership({ store, cluster, tasks, look, stopping, report }),
  }
}
