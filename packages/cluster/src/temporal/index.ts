import type { Temporal } from '../protocol/temporal.js'
import { openQueue } from './turn-queue.js'
import { startTurnWorker } from './turn-worker.js'

export const temporal: Temporal = { openQueue, startTurnWorker }
