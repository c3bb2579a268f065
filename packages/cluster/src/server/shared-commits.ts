// Each server has its own clone, so the commits that Baton makes travel through the store, as packs.
import { existsSync } from 'node:fs'
import { commitsIn, Fact, type TaskEntry, type TaskState } from '@baton/domain'
import { createPack, existingCommits, isEmptyCommit, receivePack } from '@baton/git'
import type { Repositories } from '@baton/git'
import { fromPromise, neverAborted } from '@baton/orchestrator'
import type { Fallible, LocalTask, SharedCommits } from '@baton/orchestrator'
import type { ClusterStore, Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'

const allCommitsIn = (entries: readonly TaskEntry[]): readonly string[] =>
  commitsIn(entries, 'base', 'commit', 'snapshot')

/** The commits that every server has, or can get, once it knows this state. */
const commitsKnownIn = (task: TaskState | null): readonly string[] =>
  [
    task?.base?.commit,
    task?.snapshot,
    ...(task?.parallelWorktrees ?? []).filter((it) => !it.conflicts).map((it) => it.snapshot),
  ].flatMap((commit) => commit ?? [])

export const sharedCommits = (
  store: Store,
  cluster: ClusterStore,
  repos: Repositories,
): SharedCommits => {
  /** For each task, the `seq` up to which its commits are known to be here. */
  const fetchedUpTo = new Map<string, number>()

  const writePack = (repo: string, commit: string, known: readonly string[]): Fallible<void> =>
    TE.flatMap(
      fromPromise(() => cluster.hasPack(commit)),
      (isStored) =>
        isStored
          ? TE.right(undefined)
          : TE.flatMap(createPack(repo, { commit, known }, neverAborted), (pack) =>
              fromPromise(() => cluster.writePack(commit, pack)),
            ),
    )

  /** A commit that has no pack is part of the repository's own history. */
  const readPack = (
    { id, repoPath }: LocalTask,
    commit: string,
    signal: AbortSignal,
  ): Fallible<void> =>
    TE.flatMap(
      fromPromise(() => cluster.readPack(commit)),
      (pack) =>
        pack
          ? receivePack(repoPath, { pack, commit, refFolder: id, label: 'shared' }, signal)
          : repos.refresh(repoPath, signal),
    )

  return {
    publish: (repo, before, entries) => {
      const known = commitsKnownIn(before)
      const bases = entries.flatMap(({ fact }) =>
        fact.type === 'WorktreeCreated' ? fact.base.commit : [],
      )
      // Every server gets the base from the repository, unless it is Baton's own empty commit.
      const needsPack = (commit: string): Fallible<boolean> =>
        bases.includes(commit) ? isEmptyCommit(repo, commit, neverAborted) : TE.right(true)
      return pipe(
        existingCommits(
          repo,
          allCommitsIn(entries).filter((commit) => !known.includes(commit)),
          neverAborted,
        ),
        TE.flatMap((fresh) =>
          TE.traverseSeqArrayWithIndex((index, commit: string) =>
            TE.flatMap(needsPack(commit), (needed) =>
              needed
                ? writePack(repo, commit, [...known, ...fresh.slice(0, index)])
                : TE.right(undefined),
            ),
          )(fresh),
        ),
      )
    },

    fetch: (task, signal) => {
      const afterSeq = fetchedUpTo.get(task.id) ?? 0
      if (afterSeq >= task.seq || !existsSync(task.repoPath)) return TE.right(null)
      return pipe(
        fromPromise(() => store.readFacts(Fact, task.id, afterSeq, task.seq - afterSeq)),
        TE.map(allCommitsIn),
        TE.flatMap((commits) =>
          TE.flatMap(existingCommits(task.repoPath, commits, signal), (here) =>
            TE.traverseSeqArray((commit: string) => readPack(task, commit, signal))(
              commits.filter((commit) => !here.includes(commit)),
            ),
          ),
        ),
        TE.map(() => fetchedUpTo.set(task.id, task.seq)),
      )
    },
  }
}
