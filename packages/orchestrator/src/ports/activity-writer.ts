import { setTimeout as sleep } from 'node:timers/promises'
import type { NewActivity, Store } from '@baton/store'

const RETRY_MS = 1000
const BATCH_MS = 25
const BATCH_EVENTS = 4000
const BATCH_CHARS = 2 * 1024 * 1024

type Place = Pick<NewActivity, 'handoffIndex' | 'phaseIndex'>

/** Writes the activity of all turns in shared batches, so that each batch costs one disk sync. */
export interface ActivityWriter {
  readonly add: (event: Omit<NewActivity, keyof Place | 'timestamp'> & Partial<Place>) => void
  /** Resolves once the batch is not full. A program that outruns the disk waits here. */
  readonly waitForCapacity: () => Promise<void>
  readonly flush: () => Promise<void>
}

/** When the store fails, a batch is tried again until `stopping` aborts, and the programs wait. */
export const activityWriter = (
  store: Pick<Store, 'appendActivity'>,
  report: (error: unknown) => void,
  stopping: AbortSignal,
): ActivityWriter => {
  const write = async (events: readonly NewActivity[]): Promise<void> => {
    for (let tries = 0; ; tries++) {
      try {
        return await store.appendActivity(events)
      } catch (error) {
        if (tries === 0) report(error)
        if (stopping.aborted) return
        await sleep(RETRY_MS)
      }
    }
  }

  let batch: NewActivity[] = []
  let chars = 0
  let timer: NodeJS.Timeout | undefined
  let written = Promise.resolve()

  const flush = (): Promise<void> => {
    const events = batch
    batch = []
    chars = 0
    clearTimeout(timer)
    timer = undefined
    if (events.length > 0) written = written.then(() => write(events))
    return written
  }

  return {
    add: (event) => {
      const timestamp = new Date().toISOString()
      batch.push({ handoffIndex: null, phaseIndex: null, timestamp, ...event })
      chars += event.content.length + (event.raw?.length ?? 0)
      timer ??= setTimeout(() => void flush(), BATCH_MS)
    },
    waitForCapacity: () =>
      batch.length >= BATCH_EVENTS || chars >= BATCH_CHARS ? flush() : written,
    flush,
  }
}
