import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { checkExport, foldTask, importedEntries, toTask, type TaskEntry } from '@baton/domain'
import { importSnapshots } from '@baton/git'
import type { PhaseEvent, TaskExport } from '@baton/shared'
import type { NewActivity } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Failure, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { findCheckout, repoForTask } from '../repositories/find.js'
import { snapshotSetOf } from './export.js'

/** An event as it is written to the store, from the form in which it is read with its raw line. */
export const toNewActivity = (taskId: string, stored: PhaseEvent): NewActivity => {
  const { id: _, metadata, ...event } = stored
  const { raw, ...rest } = metadata ?? {}
  return typeof raw === 'string'
    ? { ...event, taskId, raw, metadata: Object.keys(rest).length > 0 ? rest : null }
    : { ...event, taskId, metadata }
}

const damaged = (damage: string): Failure => ({
  kind: 'unusable',
  detail: `Nothing was imported: ${damage.replace(/\.$/, '')}.`,
})

type ImportPorts = Ports<'tasks' | 'agents' | 'repos' | 'server' | 'standing'>

/** The file's own repository is used only if it is here already, since a file must not make the server call a host. */
const repoOfExport = (ports: ImportPorts, address: string, signal: AbortSignal): Fallible<string> =>
  pipe(
    repoForTask(ports, existsSync(ports.repos.pathOf(address)) ? address : null, signal),
    TE.orElse(() => repoForTask(ports, null, signal)),
  )

const attachmentsOf = (file: TaskExport, entries: readonly TaskEntry[]): Map<string, Buffer> => {
  const attached = foldTask(entries)?.attachments.map(({ filename }) => filename) ?? []
  const files = file.attachments.filter(({ filename }) => attached.includes(filename))
  return new Map(files.map(({ filename, base64 }) => [filename, Buffer.from(base64, 'base64')]))
}

export const importRoutes = defineRoutes((ports: ImportPorts) => ({
  importTask: ({ query, body: file, request, signal }) => {
    const [id, now] = [randomUUID(), new Date().toISOString()]
    const addSnapshots = (repo: string, entries: readonly TaskEntry[]): Fallible<unknown> => {
      if (file.snapshots === null) return skip
      const pack = Buffer.from(file.snapshots, 'base64')
      return pipe(
        importSnapshots(repo, { ...snapshotSetOf(entries), pack, refFolder: id }, signal),
        TE.mapLeft(({ detail }) => damaged(`snapshots cannot be read (${detail})`)),
      )
    }
    return pipe(
      query.repo
        ? findCheckout(ports, query.repo, signal)
        : repoOfExport(ports, file.task.repo, signal),
      TE.bindTo('repo'),
      TE.bind('exported', () => TE.fromEither(E.mapLeft(damaged)(checkExport(file)))),
      TE.bind('catalog', ({ repo }) => ports.agents.list(repo)),
      TE.let('entries', ({ repo, exported, catalog: { agents } }) =>
        importedEntries(exported, { id, repo: ports.repos.addressOf(repo), agents }, now),
      ),
      TE.tap(({ repo, entries }) => addSnapshots(repo, entries)),
      TE.flatMap(({ entries }) => {
        const activity = file.activity.map((event) => toNewActivity(id, event))
        const attachments = attachmentsOf(file, entries)
        return ports.tasks.create(id, entries, { request, attachments, activity })
      }),
      TE.flatMap(ports.standing.task),
      TE.map(toTask),
    )
  },
}))
