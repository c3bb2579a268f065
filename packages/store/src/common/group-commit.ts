import type { Database, Query } from '../sql/query.js'
import { sendRows, startDraft, type Draft, type Target } from './draft.js'

/** Adds a change to a draft. It gives false, and adds nothing, if the change conflicts. */
type Change = (draft: Draft) => Query<boolean>

interface Writer {
  /** Resolves once the change is committed, or to false if it conflicts. */
  readonly write: (target: Target, change: Change) => Promise<boolean>
  /** Resolves when no write is waiting. */
  readonly idle: () => Promise<void>
}

interface Pending extends Target {
  readonly change: Change
  readonly resolve: (isWritten: boolean) => void
  readonly reject: (error: unknown) => void
}

/** Writes that come together share a transaction, and so one sync of the disk. */
export const groupCommits = (db: Database, onCommit: () => void): Writer => {
  const queue: Pending[] = []
  let draining: Promise<void> | null = null
  let committed: Draft | null = null

  function* apply(group: readonly Pending[]): Query<{ draft: Draft; results: boolean[] }> {
    const draft = yield* startDraft(db.dialect, group, committed)
    // The draft is about to change, and must not be used again if this try fails.
    committed = null
    const results: boolean[] = []
    for (const { change } of group) results.push(yield* change(draft))
    yield* sendRows(draft)
    return { draft, results }
  }

  const commit = async (group: readonly Pending[]): Promise<void> => {
    try {
      const { draft, results } = await db.transaction(() => apply(group))
      committed = draft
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
    write: ({ streamId, batch }, change) =>
      new Promise((resolve, reject) => {
        queue.push({ streamId, batch, change, resolve, reject })
        draining ??= drain()
      }),
    idle: () => draining ?? Promise.resolve(),
  }
}
