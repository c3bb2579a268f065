// Checks the tasks that a request wants another one to wait for.
import { circleText, findCircle } from '@baton/domain'
import { inspectCheckout } from '@baton/git'
import type { TaskSummary } from '@baton/shared'
import { clip, type Dependency } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, orFail, skip, type Fallible } from '../../engine/failure.js'

const MAX_DEPENDENCIES = 100

export const readNeeded = (
  store: Store,
  repo: string,
  ids: readonly string[],
): Fallible<readonly TaskSummary[]> => {
  if (ids.length > MAX_DEPENDENCIES)
    return fail('too_large', `after may name at most ${MAX_DEPENDENCIES} tasks.`)
  const read = (id: string): Fallible<TaskSummary> =>
    pipe(
      fromPromise(() => store.readSummary(id)),
      orFail('unusable', `after names "${clip(id, 100)}", and there is no task with that id.`),
      TE.tap((other) =>
        other.repo === repo
          ? skip
          : fail(
              'unusable',
              `after names "${other.title}", which is a task of another repository, ${other.repo}.`,
            ),
      ),
    )
  return TE.traverseSeqArray(read)([...new Set(ids)])
}

/** Where each one stands is found out once the task waits for it. */
export const asDependency = ({ id, title }: TaskSummary): Dependency => ({
  taskId: id,
  title,
  state: 'working',
})

/** Tasks that depend on each other need one base branch, whatever the user checks out later. */
export const sharedBranch = (
  repoPath: string,
  known: string | null | undefined,
  signal: AbortSignal,
): Fallible<string> =>
  known
    ? TE.right(known)
    : pipe(
        inspectCheckout(repoPath, signal),
        TE.map(({ branch }) => branch),
        orFail(
          'unusable',
          `${repoPath} is on no branch, so there is none for the tasks to land on. Choose a base branch.`,
        ),
      )

export const refuseCircle = (
  store: Store,
  task: { id: string; title: string },
  needed: readonly TaskSummary[],
): Fallible<unknown> =>
  pipe(
    fromPromise(async () => {
      const known = new Map(needed.map((it) => [it.id, it]))
      // A Map's iterator also visits the entries that are added on the way.
      for (const { after } of known.values())
        for (const id of after.filter((it) => !known.has(it))) {
          const other = await store.readSummary(id)
          if (other) known.set(id, other)
        }
      const after = (id: string): readonly string[] =>
        id === task.id ? needed.map((it) => it.id) : (known.get(id)?.after ?? [])
      return findCircle(task.id, after)?.map((id) => `"${known.get(id)?.title ?? task.title}"`)
    }),
    TE.flatMap((circle) => (circle ? fail('unusable', circleText(circle)) : skip)),
  )
