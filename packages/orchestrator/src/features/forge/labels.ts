// Starts a task for each issue that someone with write access has given the label.
import type { Forge, Issue } from '@baton/forge'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Failure, type Fallible } from '../../engine/failure.js'
import type { Store } from '@baton/store'
import { hasHadTask, makeTaskOnce } from './issue-tasks.js'

const ASK_AGAIN_MS = 600_000

export interface LabelWatch {
  readonly store: Store
  readonly forge: Forge
  readonly label: string
  readonly start: (issue: number, taskId: string) => Fallible<unknown>
}

/** Makes the function for one look. It fails if any issue could not be started, after trying the rest. */
export const labelWatcher = (): ((watch: LabelWatch) => Fallible<unknown>) => {
  /** The issues whose label was put on by someone else, so that not every look asks again. */
  const passedOver = new Map<string, { readonly updatedAt: string; readonly atMs: number }>()

  const mayStart = (
    { forge, label }: LabelWatch,
    { number, url, updatedAt }: Issue,
  ): Fallible<boolean> => {
    const known = passedOver.get(url)
    // The forge counts in seconds, so a change in the second of the last look does not show in `updatedAt`.
    const isSettled = known && known.atMs > Date.parse(updatedAt) + 2000
    if (isSettled && known.updatedAt === updatedAt && Date.now() < known.atMs + ASK_AGAIN_MS)
      return TE.right(false)
    const atMs = Date.now()
    return pipe(
      forge.findLabeller(number, label),
      TE.flatMap((user) => (user ? forge.canWrite(user) : TE.right(false))),
      TE.tapIO((may) => () => may || passedOver.set(url, { updatedAt, atMs })),
    )
  }

  const startOnce = (watch: LabelWatch, issue: Issue): Fallible<unknown> =>
    pipe(
      hasHadTask(watch.store, issue.url),
      TE.flatMap((has): Fallible<boolean> => (has ? TE.right(false) : mayStart(watch, issue))),
      TE.flatMap((may): Fallible<unknown> =>
        may
          ? makeTaskOnce(watch.store, issue.url, (taskId) => watch.start(issue.number, taskId))
          : skip,
      ),
    )

  return (watch) =>
    TE.flatMap(watch.forge.listIssues(watch.label), (issues) => async () => {
      let failure: Failure | null = null
      for (const issue of issues.toSorted((a, b) => a.number - b.number)) {
        const started = await startOnce(watch, issue)()
        if (E.isRight(started)) continue
        if (started.left.kind === 'unavailable') return started
        failure ??= {
          ...started.left,
          detail: `Issue #${issue.number} got no task. ${started.left.detail}`,
        }
      }
      return failure ? E.left(failure) : E.right(null)
    })
}
