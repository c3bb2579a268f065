// A rewind is an operation, as a merge is: it is recorded first, and a restart finishes it.
import { isRewoundTo, rewindTarget, toTask } from '@baton/domain'
import type { Command, OfType, Operation } from '@baton/domain'
import { changedFiles, restoreWorktree, snapshotRewind } from '@baton/git'
import type { Task } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes, type TaskCall } from '../../http/handler.js'
import { runOperation, type OperationRun, type RequestPorts } from '../review/operations.js'
import { measureDiff } from '../worktrees/diff-size.js'
import { recordHandEdits } from '../worktrees/hand-edits.js'
import { inWorktree, workSourceOf } from '../worktrees/locate.js'
import { currentWorktree } from '../worktrees/prepare.js'

const NOT_IN_FOLDER =
  "The rewind is on record, but the worktree's folder will follow only when it is next used."

export const rewind = (
  { ports, task, operationSeq, signal }: OperationRun,
  { handoffIndex }: OfType<Operation, 'rewind'>,
): Fallible<Command> => {
  const { tasks } = ports
  const id = { taskId: task.id, name: null }
  const restored = TE.tap(currentWorktree(ports, id, signal), (it) => restoreWorktree(it, signal))
  const onRemote = { pushed: task.pushed?.commit ?? null, othersCommits: task.othersCommits }

  /** A second click would otherwise need a second undo. */
  const isRepeat = ({ kept, snapshot }: Record<'kept' | 'snapshot', string>): Fallible<boolean> => {
    const work = workSourceOf(task)
    if (!work || handoffIndex === null || !isRewoundTo(task, handoffIndex)) return TE.right(false)
    return pipe(
      changedFiles(work, kept, snapshot, signal),
      TE.map((files) => files.length === 0),
    )
  }

  const record = pipe(
    TE.fromEither(rewindTarget(task, handoffIndex)),
    TE.flatMap((snapshot) =>
      TE.flatMap(restored, (worktree) =>
        snapshotRewind(worktree, { snapshot, ...onRemote }, signal),
      ),
    ),
    TE.tap(({ kept }) => recordHandEdits(tasks, task.id, kept, signal)),
    TE.bind('diffSize', ({ snapshot }) =>
      TE.fromTask(() => measureDiff(task, null, snapshot, signal)),
    ),
    TE.flatMap((commits) =>
      TE.flatMap(isRepeat(commits), (isDone): Fallible<unknown> =>
        isDone
          ? skip
          : tasks.execute(task.id, { type: 'Rewind', operationSeq, handoffIndex, ...commits }),
      ),
    ),
  )
  const updateFolder = pipe(
    restored,
    TE.mapLeft((failure) => ({ ...failure, detail: `${NOT_IN_FOLDER} ${failure.detail}` })),
  )
  const recordOnce: Fallible<unknown> = task.rewoundAt > operationSeq ? skip : record
  return pipe(
    inWorktree(
      ports,
      id,
      TE.flatMap(recordOnce, () => updateFolder),
      signal,
    ),
    TE.as({ type: 'EndOperation', operationSeq, refusal: null } as const),
  )
}

export const rewindRoutes = defineRoutes((ports: RequestPorts) => {
  // The target is checked first, so that a refusal leaves nothing on record.
  const request = (call: TaskCall, handoffIndex: number | null): Fallible<Task> =>
    pipe(
      ports.tasks.read(call.params.id),
      TE.tapEither((task) => rewindTarget(task, handoffIndex)),
      TE.flatMap(() => runOperation(ports, call, { type: 'rewind', handoffIndex })),
      TE.map(({ task }) => toTask(task)),
    )

  return {
    rewindTask: (call) => request(call, call.body.handoffIndex),
    undoRewind: (call) => request(call, null),
  }
})
