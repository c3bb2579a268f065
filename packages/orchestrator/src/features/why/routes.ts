import { isAbsolute, join, normalize, relative } from 'node:path'
import { folderWithin, NO_SUCH_LINE } from '@baton/git'
import type { Routes, Why } from '@baton/shared'
import { InnerPath, type QueryOf } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, orFail, type Failure, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import { seenTreesFolder } from '../review/diff.js'
import { requestedRepo } from '../repositories/find.js'
import { toBlame, toWhy } from './answers.js'
import { writeNotes } from './notes.js'
import { sourcesAt, sourcesInTask, type Asking, type SourcedLine } from './origins.js'
import { recordsFor, type WhyPorts } from './records.js'

const MOST_LINES = 20_000
const NO_REPO = 'The server has no repository of its own, so name one in repo.'

type FileQuery = QueryOf<Routes['blame']>
type Place = Record<'repo' | 'path', string> & { readonly taskId?: string }

const notFoundIfMissing: <A>(work: Fallible<A>) => Fallible<A> = TE.mapLeft(
  (it: Failure): Failure => (it.reason === NO_SUCH_LINE ? { ...it, kind: 'not_found' } : it),
)

const askingIn = (ports: WhyPorts, repo: string, signal: AbortSignal): Asking => ({
  repo,
  records: recordsFor(ports, repo, signal),
  signal,
})

/** A worktree's folder ends in the beginning of its task's id. */
const ownerOf = async ({ store }: WhyPorts, checkout: string): Promise<string | undefined> => {
  const idPrefix = /-([0-9a-f]{4,})$/.exec(checkout)?.[1]
  const { items = [] } = idPrefix ? await store.listTasks({ idPrefix, limit: 10 }) : {}
  return items.find(({ worktree }) => worktree === checkout)?.id
}

const placeOf = (ports: WhyPorts, query: FileQuery, signal: AbortSignal): Fallible<Place> => {
  const inTask = (taskId: string, path: string): Fallible<Place> =>
    TE.map(({ repoPath: repo }: { repoPath: string }) => ({ repo, path, taskId }))(
      ports.tasks.open(taskId, signal),
    )
  if (query.taskId) return inTask(query.taskId, query.path)
  return pipe(
    requestedRepo(ports, query.repo, signal),
    orFail('unusable', NO_REPO),
    TE.bindTo('repo'),
    TE.bind('folder', ({ repo }) => fromPromise(() => folderWithin(repo, query.repo ?? repo))),
    TE.bind('owner', ({ repo }) => fromPromise(() => ownerOf(ports, repo))),
    TE.flatMap(({ repo, folder, owner }): Fallible<Place> => {
      const path = isAbsolute(query.path)
        ? relative(repo, query.path)
        : join(folder ?? '', query.path)
      if (!owner) return TE.right({ repo, path })
      return TE.map((it: Place) => (query.rev ? { repo: it.repo, path } : it))(inTask(owner, path))
    }),
  )
}

const readSources = (
  ports: WhyPorts,
  query: FileQuery,
  lines: readonly number[] | null,
  signal: AbortSignal,
): Fallible<Place & { readonly sourced: readonly SourcedLine[] }> =>
  pipe(
    placeOf(ports, query, signal),
    TE.map((place) => ({ ...place, path: normalize(place.path) })),
    TE.bind('sourced', ({ repo, path, taskId }) => {
      if (!InnerPath.is(path) || path.includes('\0'))
        return fail(
          'unusable',
          `path must be a file inside the repository, and "${query.path}" is not.`,
        )
      const asking = askingIn(ports, repo, signal)
      const scope = { ...query, side: query.side ?? 'new', seenTrees: seenTreesFolder(ports) }
      return taskId && !query.rev
        ? sourcesInTask(asking, taskId, scope, { path, lines })
        : sourcesAt(asking, query.rev ?? null, { path, lines })
    }),
    notFoundIfMissing,
  )

export const why = (
  ports: WhyPorts,
  query: QueryOf<Routes['why']>,
  signal: AbortSignal,
): Fallible<Why> =>
  pipe(
    readSources(ports, query, [query.line], signal),
    TE.map(({ sourced: [line] }) => (line ? toWhy(line) : null)),
    orFail('not_found', `${query.path} has no line ${query.line}.`),
  )

export const whyRoutes = defineRoutes((ports: WhyPorts) => ({
  why: ({ query, signal }) => why(ports, query, signal),

  blame: ({ query, signal }) =>
    TE.flatMap(readSources(ports, query, null, signal), ({ repo, path, sourced }) => {
      if (sourced.length > MOST_LINES)
        return fail(
          'too_large',
          `${path} has more than ${MOST_LINES} lines. Ask why of one line instead.`,
        )
      if (sourced.some(({ text }) => text.includes('\0')))
        return fail('unusable', `${path} is not text.`)
      return TE.right({ repo: ports.repos.addressOf(repo), path, ...toBlame(sourced) })
    }),

  writeNotes: ({ body, signal }) =>
    pipe(
      requestedRepo(ports, body.repo, signal),
      orFail('unusable', NO_REPO),
      TE.flatMap((repo) =>
        ports.repos.isClone(repo)
          ? fail(
              'unusable',
              "Notes in Baton's own clone would reach nobody. Name your checkout in repo.",
            )
          : writeNotes(askingIn(ports, repo, signal), body.rev ?? 'HEAD'),
      ),
      notFoundIfMissing,
    ),
}))
