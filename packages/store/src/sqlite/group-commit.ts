import type { Database } from './database.js'

const TURN_MS = 5

export interface GroupCommits {
  /** Resolves once the work is committed. Work that throws is undone, and fails alone. */
  readonly write: <A>(work: () => A) => Promise<A>
  readonly flush: () => void
}

interface Pending {
  /** Does the work, and gives the function that announces its result. */
  readonly run: () => () => void
  readonly reject: (error: unknown) => void
}

/** Writes that come in one turn of the event loop share a transaction, and so one sync of the disk. */
export const groupCommits = (db: Database, onCommit: () => void): GroupCommits => {
  let queue: Pending[] = []
  let turnedAt = -Infinity

  const commit = (group: readonly Pending[]): void => {
    try {
      for (const announce of db.transaction(() => group.map(({ run }) => run()))) announce()
    } catch (error) {
      if (group.length === 1) group[0]?.reject(error)
      else for (const one of group) commit([one])
    }
  }

  const flush = (): void => {
    const group = queue
    queue = []
    if (group.length === 0) return
    commit(group)
    onCommit()
  }

  return {
    flush,
    write: (work) =>
      new Promise((resolve, reject) => {
        const run = (): (() => void) => {
          const result = work()
          return () => resolve(result)
        }
        if (queue.push({ run, reject }) > 1) return
        // A quick run of writes skips the event loop, but lets it turn every few milliseconds.
        if (performance.now() - turnedAt < TURN_MS) process.nextTick(flush)
        else setImmediate(() => ((turnedAt = performance.now()), flush()))
      }),
  }
}
