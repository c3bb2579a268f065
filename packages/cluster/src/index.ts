export { copyStore } from './migrate.js'
export { loadTemporal, type TemporalSettings } from './temporal.js'
export { startWorker } from './worker/worker.js'
