// Removes a task's worktrees, once git holds their files.
import { existsSync } from 'node:fs'
import type { Command, KeptFiles } from '@baton/domain'
import { archiveWorktree, removeWorktree } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import { worktreeOf } from '../worktrees/locate.js'
import { recordWorktree } from '../worktrees/prepare.js'
import type { OperationRun } from './operations.js'

export const noWorktree: KeptFiles = { keptRef: null, freed: true, detail: 'It had no worktree.' }

/** The last snapshot goes on record before the folder goes. */
const free = (
  { ports, task, signal }: OperationRun,
  name: string | null,
): Fallible<KeptFiles | null> => {
  const worktree = worktreeOf(task, name)
  if (!worktree || (name !== null && !existsSync(worktree.path))) return TE.right(null)
  const record = (snapshot: string | null): Fallible<unknown> => {
    if (name === null)
      return recordWorktree(ports.tasks, task.id, { type: 'WorktreeFreed', snapshot })
    if (snapshot === null) return TE.right(null)
    return recordWorktree(ports.tasks, task.id, { type: 'SnapshotTaken', side: name, snapshot })
  }
  const remove = (snapshot: string | null): Fallible<unknown> =>
    TE.flatMap(record(snapshot), () => removeWorktree(worktree, signal))
  return pipe(
    archiveWorktree(worktree, signal),
    TE.tap(({ removable, snapshot }) => (removable ? remove(snapshot) : TE.right(null))),
    TE.map(({ keptRef, removable, detail }) => ({ keptRef, freed: removable, detail })),
  )
}

export const freeWorktrees = (run: OperationRun): Fallible<Command> =>
  pipe(
    [null, ...run.task.parallelWorktrees.map(({ name }) => name)],
    TE.traverseSeqArray((name) => free(run, name)),
    TE.map((results) => {
      const [own = noWorktree, ...parallel] = results.filter((kept) => kept !== null)
      const more = parallel.map(({ freed, keptRef, detail }) =>
        freed ? `Unmerged parallel work is in ${keptRef}` : detail,
      )
      const kept = { ...own, detail: [own.detail, ...more].join('\n') }
      return { type: 'EndOperation', operationSeq: run.operationSeq, refusal: null, kept }
    }),
  )
