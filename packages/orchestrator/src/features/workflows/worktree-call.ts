// Opens, snapshots and merges the worktrees of a workflow's parallel steps. Each is safe to ask for again.
import { findParallelWorktree, worktreeNameIn } from '@baton/domain'
import type { FromRunner, OfType, TaskState, WorktreeFact, WorktreeResult } from '@baton/domain'
import {
  archiveWorktree,
  mergeSnapshots,
  removeWorktree,
  restoreWorktree,
  takeSnapshot,
} from '@baton/git'
import type { Worktree } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Fallible } from '../../engine/failure.js'
import { measureDiff } from '../worktrees/diff-size.js'
import { inWorktree } from '../worktrees/locate.js'
import { currentWorktree, prepareWorktree, recordWorktree } from '../worktrees/prepare.js'
import type { DeferredReply, Executor } from './agent-call.js'

/** A worker holds no lock on this server, and its next snapshot would replace a merge. */
const hasNoTurnOnWorker = (task: TaskState, worktree: string | null): boolean =>
  !task.openHandoffs.some(
    (it) => it.worktree === worktree && it.claim && it.stage.type === 'running',
  )

export const callWorktree = (
  { ports, taskId, repoPath, run, signal }: Executor,
  message: OfType<FromRunner, 'worktree'>,
): DeferredReply<WorktreeResult> => {
  const { tasks } = ports
  const name = worktreeNameIn(run, message.name)
  const parent = message.parent && worktreeNameIn(run, message.parent)
  const find = (name: string | null): Fallible<Worktree> =>
    currentWorktree(ports, { taskId, name }, signal)
  const snapshotOf = (name: string | null): Fallible<string> =>
    TE.flatMap(find(name), (worktree) => takeSnapshot(worktree, 'parallel', signal))
  const record = (fact: WorktreeFact): Fallible<TaskState> => recordWorktree(tasks, taskId, fact)

  const recordStart = TE.flatMap(tasks.read(taskId), (task) =>
    findParallelWorktree(task, name)
      ? TE.right(task)
      : TE.flatMap(snapshotOf(parent), (snapshot) =>
          record({ type: 'SideOpened', side: name, parent, snapshot }),
        ),
  )

  const recordMerge = (task: TaskState): Fallible<TaskState> => {
    const own = findParallelWorktree(task, name)
    if (own?.conflicts !== null) return TE.right(task)
    return pipe(
      snapshotOf(parent),
      TE.map((ours) => ({ base: own.start, ours, theirs: own.snapshot })),
      TE.flatMap((sides) => mergeSnapshots({ repo: repoPath, refFolder: taskId }, sides, signal)),
      TE.bindW('diffSize', ({ snapshot }) =>
        TE.fromTask(() => measureDiff(tasks.locate(task), parent, snapshot, signal)),
      ),
      TE.flatMap((merged) => record({ type: 'SideMerged', side: name, ...merged })),
    )
  }

  const removeIfSafe = (worktree: Worktree): Fallible<unknown> =>
    TE.flatMap(archiveWorktree(worktree, signal), ({ removable }): Fallible<unknown> =>
      removable ? removeWorktree(worktree, signal) : skip,
    )

  switch (message.action) {
    // The start is recorded before the next message is read, so the worktrees of one round share it.
    case 'open': {
      const id = { taskId, name }
      const prepared = inWorktree(ports, id, prepareWorktree(ports, id, signal), signal)
      const reply = TE.map(({ path }: Worktree) => ({ cwd: path, conflicts: [] }))(prepared)
      return TE.as(recordStart, reply)
    }
    case 'keep':
      return pipe(
        snapshotOf(name),
        TE.flatMap((snapshot) => record({ type: 'SnapshotTaken', side: name, snapshot })),
        TE.as({ cwd: '', conflicts: [] }),
        TE.right,
      )
    case 'merge': {
      const merged = pipe(
        tasks.waitUntil(taskId, (task) => hasNoTurnOnWorker(task, parent), signal),
        TE.flatMap(recordMerge),
        TE.tap(() => TE.flatMap(find(parent), (worktree) => restoreWorktree(worktree, signal))),
        TE.tap(() => TE.flatMap(find(name), removeIfSafe)),
        TE.map((task) => findParallelWorktree(task, name)?.conflicts ?? []),
        TE.map((conflicts) => ({ cwd: '', conflicts })),
      )
      return TE.right(inWorktree(ports, { taskId, name: parent }, merged, signal))
    }
  }
}
