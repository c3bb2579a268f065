export { openQueue } from './turn-queue.js'
export { startTurnWorker } from './turn-worker.js'
