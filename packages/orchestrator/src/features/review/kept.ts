// The files of deleted tasks. git's refs say what there is, and a note says which task each was.
import { listKept, restoreKept } from '@baton/git'
import type { SkippedFile } from '@baton/shared'
import { clip, firstLine, jsonOrNull, match, struct, Timestamp } from '@baton/shared/internal'
import type { KeptTask } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { fail, fromPromise, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import { DEFAULT_PAGE_ITEMS, defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { findCheckout } from '../repositories/find.js'

const Note = struct({ repo: t.string, title: t.string, deletedAt: Timestamp })

type KeptPorts = Ports<'store' | 'tasks' | 'repos' | 'server'>

/** The note only helps to find the files, so a disk with no room for it does not stop the delete. */
export const noteDeleted = (
  { store, tasks }: Ports<'store' | 'tasks'>,
  id: string,
): Fallible<unknown> =>
  pipe(
    tasks.read(id),
    TE.map(({ repo, description }) => ({ repo, title: clip(firstLine(description), 100) })),
    TE.map((note) => JSON.stringify({ ...note, deletedAt: new Date().toISOString() })),
    TE.flatMap((note) => fromPromise(() => store.keyValues.put('kept', id, note))),
    recoverFrom('disk_full', skip),
  )

interface Found {
  readonly items: readonly KeptTask[]
  readonly skipped: readonly SkippedFile[]
}

/** Looks in `repo`, or else in every repository that the server has used lately or deleted a task of. */
const findKept = async (
  { store, repos, server }: KeptPorts,
  repo: string | null,
  signal: AbortSignal,
): Promise<Found> => {
  const stored = await store.keyValues.list('kept')
  const notes = new Map(stored.map(({ key, value }) => [key, match(Note, jsonOrNull(value))]))
  const recent = (await store.listTasks({ limit: DEFAULT_PAGE_ITEMS })).items
  const known = [...notes.values(), ...recent].flatMap((it) => (it ? repos.pathOf(it.repo) : []))
  const [items, skipped]: [KeptTask[], SkippedFile[]] = [[], []]
  for (const path of new Set(repo ? [repo] : [...known, ...(server.repo ? [server.repo] : [])])) {
    const listed = await listKept(path, signal)()
    if (E.isLeft(listed)) skipped.push({ path, reason: listed.left.detail })
    for (const { refFolder: taskId, at, ...kept } of E.isRight(listed) ? listed.right : []) {
      // A clean-up keeps the files of tasks that still exist, and two checkouts may share their refs.
      if ((await store.readSummary(taskId)) || items.some((it) => it.ref === kept.ref)) continue
      const { title = null, deletedAt = at } = notes.get(taskId) ?? {}
      items.push({ ...kept, taskId, repo: path, title, deletedAt })
    }
  }
  return { skipped, items: items.sort((a, b) => b.deletedAt.localeCompare(a.deletedAt)) }
}

export const keptRoutes = defineRoutes((ports: KeptPorts) => {
  const find = (typed: string | null | undefined, signal: AbortSignal): Fallible<Found> =>
    TE.flatMap(typed ? findCheckout(ports, typed, signal) : skip, (repo) =>
      fromPromise(() => findKept(ports, repo, signal)),
    )

  return {
    listKept: ({ query: { repo, cursor = '0', limit = DEFAULT_PAGE_ITEMS }, signal }) =>
      pipe(
        find(repo, signal),
        TE.map(({ items, skipped }) => {
          const end = Number(cursor) + limit
          return {
            items: items.slice(Number(cursor), end),
            next: end < items.length ? String(end) : null,
            skipped,
          }
        }),
      ),

    restoreKept: ({ params: { id }, body, signal }) =>
      pipe(
        find(body.repo, signal),
        TE.map(({ items }) => items.filter(({ taskId }) => taskId === id)),
        TE.flatMap((items) =>
          items.length > 0
            ? TE.right(items)
            : fail('not_found', `No files are kept of a deleted task with the id "${id}".`),
        ),
        TE.flatMap(
          TE.traverseSeqArray((kept) =>
            TE.map((branch: string) => ({ ...kept, branch }))(restoreKept(kept.repo, kept, signal)),
          ),
        ),
        TE.bindTo('items'),
      ),
  }
})
