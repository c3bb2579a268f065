// Removes a task's worktrees, once git holds their files.
import { existsSync } from 'node:fs'
import type { KeptFiles, WorktreeFact } from '@baton/domain'
import { archiveWorktree, removeWorktree } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import type { LocalTask } from '../../ports/tasks.js'
import { worktreeOf } from '../worktrees/locate.js'

export const noWorktree: KeptFiles = { keptRef: null, freed: true, detail: 'It had no worktree.' }

type RecordFact = (fact: WorktreeFact) => Fallible<unknown>

/** The last snapshot goes on record before the folder goes. */
const free = (
  task: LocalTask,
  name: string | null,
  record: RecordFact,
  signal: AbortSignal,
): Fallible<KeptFiles | null> => {
  const worktree = worktreeOf(task, name)
  if (!worktree || (name !== null && !existsSync(worktree.path))) return TE.right(null)
  const recordSnapshot = (snapshot: string | null): Fallible<unknown> => {
    if (name === null) return record({ type: 'WorktreeFreed', snapshot })
    return snapshot === null
      ? TE.right(null)
      : record({ type: 'SnapshotTaken', side: name, snapshot })
  }
  const remove = (snapshot: string | null): Fallible<unknown> =>
    TE.flatMap(recordSnapshot(snapshot), () => removeWorktree(worktree, signal))
  return pipe(
    archiveWorktree(worktree, signal),
    TE.tap(({ removable, snapshot }) => (removable ? remove(snapshot) : TE.right(null))),
    TE.map(({ keptRef, removable, detail }) => ({ keptRef, freed: removable, detail })),
  )
}

export const freeWorktrees = (
  task: LocalTask,
  record: RecordFact,
  signal: AbortSignal,
): Fallible<KeptFiles> =>
  pipe(
    [null, ...task.parallelWorktrees.map(({ name }) => name)],
    TE.traverseSeqArray((name) => free(task, name, record, signal)),
    TE.map((results) => {
      const [own = noWorktree, ...parallel] = results.filter((kept) => kept !== null)
      const more = parallel.map(({ freed, keptRef, detail }) =>
        freed ? `Unmerged parallel work is in ${keptRef}` : detail,
      )
      return { ...own, detail: [own.detail, ...more].join('\n') }
    }),
  )
