export { copyStore } from './migrate.js'
export { openPostgresStore } from './postgres/postgres-store.js'
export { loadTemporal, type TemporalSettings } from './temporal.js'
export { startWorker } from './worker/worker.js'
