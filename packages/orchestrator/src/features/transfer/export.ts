import { commitsIn, FORMAT, isBusy, toHistoryEvent, toTask } from '@baton/domain'
import type { TaskEntry, TaskState } from '@baton/domain'
import { exportSnapshots, isEditedSinceSnapshot, takeSnapshot, type SnapshotSet } from '@baton/git'
import type { PhaseEvent, TaskExport } from '@baton/shared'
import { activityPages, type Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask, Tasks } from '../../ports/tasks.js'
import { readAttachments } from '../attachments/files.js'
import { worktreeOf } from '../worktrees/locate.js'
import { recordSnapshot } from '../worktrees/snapshots.js'

export const snapshotSetOf = (entries: readonly TaskEntry[]): SnapshotSet => ({
  snapshots: commitsIn(entries, 'snapshot'),
  bases: commitsIn(entries, 'base'),
})

/** Records the edits that were made by hand since the last turn, so that the export has them. */
const recordEdits = (tasks: Tasks, task: LocalTask, signal: AbortSignal): Fallible<TaskState> => {
  const worktree = isBusy(task) ? null : worktreeOf(task)
  if (!worktree) return TE.right(task)
  const take = takeSnapshot(worktree, 'exported', signal)
  return TE.flatMap(isEditedSinceSnapshot(worktree, signal), (isEdited) =>
    isEdited
      ? recordSnapshot(tasks, { taskId: task.id, name: null }, worktree, take)
      : TE.right(task),
  )
}

const readRecord = async (
  store: Store,
  task: TaskState,
  facts: readonly TaskEntry[],
  pack: Buffer | null,
): Promise<TaskExport> => {
  const activity: PhaseEvent[] = []
  for await (const page of activityPages(store, task.id)) activity.push(...page)
  const attachments = [...(await readAttachments(store, task))]
  return {
    format: FORMAT,
    task: toTask(task),
    history: facts.flatMap((entry) => toHistoryEvent(entry) ?? []),
    facts,
    activityCount: activity.length,
    activity,
    attachments: attachments.map(([filename, bytes]) => ({
      filename,
      base64: Buffer.from(bytes).toString('base64'),
    })),
    snapshots: pack?.toString('base64') ?? null,
  }
}

export const exportRoutes = defineRoutes(({ tasks, store }: Ports<'tasks' | 'store'>) => ({
  exportTask: ({ params: { id }, signal }) =>
    pipe(
      tasks.open(id, signal),
      TE.bindTo('opened'),
      TE.bind('task', ({ opened }) => recordEdits(tasks, opened, signal)),
      TE.bind('facts', ({ task }) => tasks.readEntries(id, 0, task.seq)),
      TE.bindW('pack', ({ opened, facts }) =>
        exportSnapshots(opened.repoPath, snapshotSetOf(facts), signal),
      ),
      TE.flatMap(({ task, facts, pack }) =>
        fromPromise(() => readRecord(store, task, facts, pack)),
      ),
    ),
}))
