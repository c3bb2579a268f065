// Removes a task's worktrees once git holds their files, for a delete or a clean-up.
import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { isBusy, mayDelete, type KeptFiles, type WorktreeFact } from '@baton/domain'
import { archiveWorktree, removeWorktree } from '@baton/git'
import type { ReplyOf, Routes, TaskSummary } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import { taskPages } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { waitForStop } from '../runs/stop.js'
import { worktreeOf } from '../worktrees/locate.js'
import { placeForWorktree } from '../worktrees/prepare.js'
import { isNamedAsSpare } from '../worktrees/spare-notes.js'
import { noteDeleted } from './kept.js'
import { runOperation, type RequestPorts } from './operations.js'

const noWorktree: KeptFiles = { keptRef: null, freed: true, detail: 'It had no worktree.' }

type RecordFact = (fact: WorktreeFact) => Fallible<unknown>

/** The last snapshot goes on record before the folder goes. */
const free = (
  task: LocalTask,
  name: string | null,
  record: RecordFact,
  signal: AbortSignal,
): Fallible<KeptFiles | null> => {
  const worktree = worktreeOf(task, name)
  if (!worktree || (name !== null && !existsSync(worktree.path))) return skip
  const recordSnapshot = (snapshot: string | null): Fallible<unknown> => {
    if (name === null) return record({ type: 'WorktreeFreed', snapshot })
    return snapshot === null ? skip : record({ type: 'SnapshotTaken', side: name, snapshot })
  }
  const remove = (snapshot: string | null): Fallible<unknown> =>
    TE.flatMap(recordSnapshot(snapshot), () => removeWorktree(worktree, signal))
  return pipe(
    archiveWorktree(worktree, signal),
    TE.tap(({ removable, snapshot }) => (removable ? remove(snapshot) : skip)),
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

export type FreeingPorts = RequestPorts & Ports<'workers' | 'server'>

/** It goes on if the client leaves. */
const requestFree = (ports: FreeingPorts, id: string): Fallible<KeptFiles> =>
  pipe(
    runOperation(ports, { params: { id }, signal: ports.server.stopping }, { type: 'free' }),
    TE.map(({ kept }) => kept ?? noWorktree),
  )

export const deleteTask = (ports: FreeingPorts, id: string): Fallible<KeptFiles> => {
  const { tasks, server } = ports
  // On a full disk no operation can be recorded, and removing the folders is what makes room.
  const freeUnrecorded = TE.flatMap(tasks.open(id, server.stopping), (task) =>
    freeWorktrees(task, () => skip, server.stopping),
  )
  const freeAll = pipe(requestFree(ports, id), recoverFrom('disk_full', freeUnrecorded))
  const freeAndRemove = pipe(
    tasks.read(id),
    TE.flatMap(({ worktree }) => (worktree ? freeAll : TE.right(noWorktree))),
    TE.tap(({ keptRef }) => (keptRef ? noteDeleted(ports, id) : skip)),
    TE.tap(() => tasks.remove(id, mayDelete)),
  )
  return pipe(
    waitForStop(tasks, id),
    TE.tapEither(mayDelete),
    TE.flatMap(() => ports.occupants.whileVacant(id, freeAndRemove)),
  )
}

type Cleaned = ReplyOf<Routes['clean']>['items'][number]

/** Frees the worktrees of all finished tasks, one at a time. One that fails does not stop the rest. */
export const cleanFinished = async (ports: FreeingPorts, dryRun = false): Promise<Cleaned[]> => {
  // Where turns run on workers, a server may still have a folder for the task's workflow. A preview
  // or a shell may also have brought back one that was freed, and a spare's is not named after its task.
  const folders = await readdir(join(ports.server.dataDir, 'worktrees')).catch((): string[] => [])
  const isNameNoGuide = ports.workers !== null || folders.some(isNamedAsSpare)
  const mayHaveFolder = (task: TaskSummary): boolean =>
    task.worktree !== null ||
    (task.branch !== null && (isNameNoGuide || existsSync(placeForWorktree(ports, task).path)))
  const candidates: TaskSummary[] = []
  for await (const page of taskPages(ports.store, { lane: 'finished' }))
    candidates.push(...page.filter(mayHaveFolder))

  const items: Cleaned[] = []
  for (const { id, worktree: shown } of candidates) {
    const task = await ports.tasks.open(id, ports.server.stopping)()
    if (E.isLeft(task) || isBusy(task.right) || laneOf(task.right.status) !== 'finished') continue
    const worktree = worktreeOf(task.right)?.path ?? ''
    if (!shown && !existsSync(worktree)) continue
    const kept = dryRun ? null : await requestFree(ports, id)()
    if (!kept) items.push({ id, worktree, freed: false, detail: 'It would be freed.' })
    else if (E.isRight(kept))
      items.push({ id, worktree, freed: kept.right.freed, detail: kept.right.detail })
    else items.push({ id, worktree, freed: false, detail: `It stays: ${kept.left.detail}` })
  }
  return items
}
