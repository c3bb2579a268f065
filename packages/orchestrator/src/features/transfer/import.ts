import { randomUUID } from 'node:crypto'
import { checkExport, foldTask, importedEntries } from '@baton/domain'
import type { TaskEntry, TaskState } from '@baton/domain'
import { importSnapshots } from '@baton/git'
import type { PhaseEvent, Routes } from '@baton/shared'
import type { NewActivity } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Failure, Fallible } from '../../engine/failure.js'
import type { Call } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { snapshotSetOf } from './export.js'

/** An event as it is written to the store, from the form in which it is read with its raw line. */
export const toNewActivity = (
  taskId: string,
  { id: _, metadata, ...event }: PhaseEvent,
): NewActivity => {
  const { raw, ...rest } = metadata ?? {}
  return typeof raw === 'string'
    ? { ...event, taskId, raw, metadata: Object.keys(rest).length > 0 ? rest : null }
    : { ...event, taskId, metadata }
}

const damaged = (damage: string): Failure => ({
  kind: 'unusable',
  detail: `Nothing was imported: ${damage.replace(/\.$/, '')}.`,
})

export const importTask = (
  { tasks, agents, repos }: Ports<'tasks' | 'agents' | 'repos'>,
  { body: file, request, signal }: Call<Routes['importTask']>,
  repo: string,
): Fallible<TaskState> => {
  const id = randomUUID()
  const addSnapshots = (entries: readonly TaskEntry[], base64: string): Fallible<void> =>
    pipe(
      importSnapshots(
        repo,
        { ...snapshotSetOf(entries), pack: Buffer.from(base64, 'base64'), refFolder: id },
        signal,
      ),
      TE.mapLeft(({ detail }) => damaged(`snapshots cannot be read (${detail})`)),
    )
  return pipe(
    TE.fromEither(E.mapLeft(damaged)(checkExport(file))),
    TE.bindTo('exported'),
    TE.bind('catalog', () => agents.list(repo)),
    TE.map(({ exported, catalog }) =>
      importedEntries(
        exported,
        { id, repo: repos.addressOf(repo), agents: catalog.agents },
        new Date().toISOString(),
      ),
    ),
    TE.tap((entries) =>
      file.snapshots === null ? TE.right(undefined) : addSnapshots(entries, file.snapshots),
    ),
    TE.flatMap((entries) => {
      const attached = foldTask(entries)?.attachments.map(({ filename }) => filename) ?? []
      const attachments = new Map(
        file.attachments
          .filter(({ filename }) => attached.includes(filename))
          .map(({ filename, base64 }) => [filename, Buffer.from(base64, 'base64')]),
      )
      const activity = file.activity.map((event) => toNewActivity(id, event))
      return tasks.create(id, entries, { request, attachments, activity })
    }),
  )
}
