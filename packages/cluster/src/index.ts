export { copyStore } from './migrate.js'
export { loadTemporal, type TemporalSettings, type TurnQueue } from './protocol/queue.js'
export { sharedStoreOf, workerPool } from './server/plug-in.js'
export { startWorker } from './worker/worker.js'
