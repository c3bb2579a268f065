import type { Database } from '../sql/database.js'
import type { Draft } from './draft.js'
import { applyWrites, type Write } from './writes.js'

interface Writer {
  /** Resolves once the write is committed, or to false if it conflicts. */
  readonly write: (write: Write) => Promise<boolean>
  /** Resolves when no write is waiting. */
  readonly idle: () => Promise<void>
}

interface Pending {
  readonly write: Write
  readonly resolve: (isWritten: boolean) => void
  readonly reject: (error: unknown) => void
}

/** Writes that come together share a transaction, and so one sync of the disk. */
export const groupCommits = (db: Database, onCommit: () => void): Writer => {
  const queue: Pending[] = []
  let draining: Promise<void> | null = null
  let previous: Draft | null = null

  const commit = async (group: readonly Pending[]): Promise<void> => {
    const writes = group.map(({ write }) => write)
    try {
      const { results, draft } = await db.transaction(() =>
        applyWrites(db.dialect, writes, previous),
      )
      previous = draft
      group.forEach(({ resolve }, index) => resolve(results[index] ?? false))
    } catch (error) {
      // Each is tried alone, so that only the write that is at fault fails.
      if (group.length === 1) group[0]?.reject(error)
      else for (const one of group) await commit([one])
    }
  }

  const drain = async (): Promise<void> => {
    while (queue.length > 0) {
      await db.gatherWrites()
      await commit(queue.splice(0))
      onCommit()
    }
    draining = null
  }

  return {
    write: (write) =>
      new Promise((resolve, reject) => {
        queue.push({ write, resolve, reject })
        draining ??= drain()
      }),
    idle: () => draining ?? Promise.resolve(),
  }
}
