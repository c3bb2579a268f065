import type { NewActivity, Store } from '@baton/store'

const BATCH_MS = 25
const BATCH_EVENTS = 4000
const BATCH_CHARS = 2 * 1024 * 1024

/** Writes the activity of all turns in shared batches, so that each batch costs one disk sync. */
export interface ActivityWriter {
  readonly add: (event: NewActivity) => void
  /** Resolves once the batch is not full. A program that outruns the disk waits here. */
  readonly room: () => Promise<void>
  readonly flush: () => Promise<void>
}

export const activityWriter = (store: Store, report: (error: unknown) => void): ActivityWriter => {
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
    if (events.length > 0) written = written.then(() => store.appendActivity(events)).catch(report)
    return written
  }

  return {
    add: (event) => {
      batch.push(event)
      chars += event.content.length + (event.raw?.length ?? 0)
      timer ??= setTimeout(() => void flush(), BATCH_MS)
    },
    room: () => (batch.length >= BATCH_EVENTS || chars >= BATCH_CHARS ? flush() : written),
    flush,
  }
}
