// Work that was merged on a forge is on the remote's branch, and the user may not have pulled it.
import { fetchBranch, findBranch, findRemote, hasInHistory, joinWithRemote } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, orFail, skip, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'

/** The commit for a task to begin from, if its local branch lacks such work that it needs. No branch moves. */
export const tipWithForgeMerges = (
  { store }: Ports<'store'>,
  { id: refFolder, repoPath: repo, dependencies }: LocalTask,
  branch: string,
  signal: AbortSignal,
): Fallible<string | null> => {
  const lacksMerge = (ours: string, taskId: string): Fallible<boolean> =>
    TE.flatMap(
      fromPromise(() => store.readSummary(taskId)),
      (other): Fallible<boolean> =>
        other?.pullRequest?.state === 'merged' && other.merged
          ? TE.map((has: boolean) => !has)(
              hasInHistory(repo, { ours, theirs: other.merged.commit }, signal),
            )
          : TE.right(false),
    )
  const joinedWith = (ours: string): Fallible<string> =>
    pipe(
      findRemote(repo, null, signal),
      TE.flatMap((remote) =>
        remote ? fetchBranch(repo, { remote: remote.name, branch, refFolder }, signal) : skip,
      ),
      orFail('unusable', `The remote has no branch ${branch}, which that work was merged into.`),
      TE.flatMap((theirs) => joinWithRemote(repo, { ours, theirs, branch, refFolder }, signal)),
    )
  return TE.flatMap(findBranch(repo, branch, signal), (local): Fallible<string | null> => {
    const ours = local?.tip
    if (!ours) return skip
    return pipe(
      dependencies,
      TE.traverseSeqArray(({ taskId }) => lacksMerge(ours, taskId)),
      TE.flatMap((lacks): Fallible<string | null> =>
        lacks.includes(true) ? joinedWith(ours) : skip,
      ),
    )
  })
}
