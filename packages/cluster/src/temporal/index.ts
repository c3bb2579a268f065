import type { Temporal } from '../temporal.js'
import { openQueue } from './offering.js'
import { takeTurns } from './taking.js'

export const temporal: Temporal = { openQueue, takeTurns }
