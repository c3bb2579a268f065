import { randomUUID } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { open, rm, type FileHandle } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { commitsIn, FORMAT, isAtWork, toHistoryEvent, toTask } from '@baton/domain'
import type { TaskEntry, TaskState } from '@baton/domain'
import { exportSnapshots, isEditedSinceSnapshot, type SnapshotSet } from '@baton/git'
import { onAbort } from '@baton/process'
import { activityPages, type Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, toFailure, type Failure, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask, Tasks } from '../../ports/tasks.js'
import { recordFilesAtRest } from '../worktrees/hand-edits.js'
import { worktreeOf } from '../worktrees/locate.js'

export const snapshotSetOf = (entries: readonly TaskEntry[]): SnapshotSet => ({
  snapshots: commitsIn(entries, 'snapshot'),
  bases: commitsIn(entries, 'base'),
})

/** Records the edits that were made by hand since the last turn, so that the export has them. */
const recordEdits = (tasks: Tasks, task: LocalTask, signal: AbortSignal): Fallible<TaskState> => {
  const worktree = isAtWork(task) || task.terminal ? null : worktreeOf(task)
  if (!worktree) return TE.right(task)
  return TE.flatMap(isEditedSinceSnapshot(worktree, signal), (isEdited) =>
    isEdited
      ? recordFilesAtRest(tasks, task.id, { worktree, label: 'exported' }, signal)
      : TE.right(task),
  )
}

/** A file with no name, which is gone when `signal` aborts. It holds the pack, so that memory need not. */
const openScratchFile = async (signal: AbortSignal): Promise<FileHandle> => {
  const path = join(tmpdir(), `baton-export-${randomUUID()}`)
  const file = await open(path, 'wx+', 0o600)
  onAbort(signal, () => void file.close())
  await rm(path)
  return file
}

const packSnapshots = (
  task: LocalTask,
  facts: readonly TaskEntry[],
  signal: AbortSignal,
): Fallible<FileHandle | null> =>
  TE.flatMap(
    fromPromise(() => openScratchFile(signal)),
    (file) => {
      let written: E.Either<Failure, unknown> = E.right(null)
      const write = (chunk: Buffer): void => {
        written = E.flatMap(written, () =>
          E.tryCatch(() => appendFileSync(file.fd, chunk), toFailure),
        )
      }
      return TE.flatMapEither(
        exportSnapshots(task.repoPath, { ...snapshotSetOf(facts), write }, signal),
        (hasPack) => E.as(written, hasPack ? file : null),
      )
    },
  )

/** A `TaskExport` as pieces of JSON. Its activity, attachments and pack are each read as they are sent. */
async function* exportText(
  store: Store,
  task: TaskState,
  facts: readonly TaskEntry[],
  pack: FileHandle | null,
): AsyncGenerator<string> {
  const history = facts.flatMap((entry) => toHistoryEvent(entry) ?? [])
  yield `{"format":${FORMAT},"task":${JSON.stringify(toTask(task))},"history":${JSON.stringify(history)}`
  yield `,"facts":${JSON.stringify(facts)},"activity":[`
  let count = 0
  for await (const page of activityPages(store, task.id)) {
    if (page.length > 0) yield (count > 0 ? ',' : '') + JSON.stringify(page).slice(1, -1)
    count += page.length
  }
  yield `],"activityCount":${count},"attachments":[`
  for (const [index, { filename }] of task.attachments.entries()) {
    const base64 = Buffer.from((await store.readAttachment(task.id, filename)) ?? []).toString(
      'base64',
    )
    yield (index > 0 ? ',' : '') + JSON.stringify({ filename, base64 })
  }
  yield `],"snapshots":${pack ? '"' : 'null'}`
  if (pack) yield* pack.createReadStream({ start: 0, encoding: 'base64' })
  yield pack ? '"}' : '}'
}

export const exportRoutes = defineRoutes(({ tasks, store }: Ports<'tasks' | 'store'>) => ({
  exportTask: ({ params: { id }, signal }) =>
    pipe(
      tasks.open(id, signal),
      TE.bindTo('opened'),
      TE.bind('task', ({ opened }) => recordEdits(tasks, opened, signal)),
      TE.bind('facts', ({ task }) => tasks.readEntries(id, 0, task.seq)),
      TE.bind('pack', ({ opened, facts }) => packSnapshots(opened, facts, signal)),
      TE.map(({ task, facts, pack }) =>
        Readable.from(exportText(store, task, facts, pack), { objectMode: false }),
      ),
    ),
}))
