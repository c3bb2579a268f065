// Each server has its own clone, so the commits that Baton makes travel through the store, as packs.
import { existsSync } from 'node:fs'
import { commitsIn, Fact, type TaskEntry, type TaskState } from '@baton/domain'
import { createPack, existingCommits, isEmptyCommit, receivePack } from '@baton/git'
import { fromPromise, neverAborted } from '@baton/orchestrator'
import type { Fallible, Ports, SharedCommits } from '@baton/orchestrator'
import type { ClusterStore } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'

type Sources = Ports<'store' | 'repos'> & { readonly cluster: ClusterStore }

const allCommitsIn = (entries: readonly TaskEntry[]): readonly string[] =>
  commitsIn(entries, 'base', 'commit', 'snapshot')

/** The commits that every server has, or can get, once it knows this state. */
const commitsKnownIn = (task: TaskState | null): readonly string[] =>
  [
    task?.base?.commit,
    task?.snapshot,
    ...(task?.parallelWorktrees ?? []).filter((it) => !it.conflicts).map((it) => it.snapshot),
  ].flatMap((commit) => commit ?? [])

export const sharedCommits = ({ store, cluster, repos }: Sources): SharedCommits => {
  /** For each task, the `seq` up to which its commits are known to be here. */
  const fetchedUpTo = new Map<string, number>()
  const readPack = (commit: string): Fallible<Uint8Array | null> =>
    fromPromise(() => cluster.readPack(commit))

  return {
    publish: (repo, before, entries) => {
      const earlier = commitsKnownIn(before)
      const fresh = allCommitsIn(entries).filter((commit) => !earlier.includes(commit))
      const isBase = (commit: string): boolean =>
        entries.some(
          ({ fact }) =>
            (fact.type === 'WorktreeCreated' || fact.type === 'BasePinned') &&
            fact.base.commit === commit,
        )
      /** A pack leaves out what the commits before it hold, of those that this clone has. */
      const publishOne = (here: readonly string[], commit: string): Fallible<unknown> => {
        const known = here.slice(0, here.indexOf(commit))
        return pipe(
          // Every server gets a task's base from the repository, unless it is Baton's empty commit.
          isBase(commit) ? isEmptyCommit(repo, commit, neverAborted) : TE.right(true),
          TE.flatMap((isOurs) => fromPromise(async () => !isOurs || cluster.hasPack(commit))),
          TE.flatMap((isShared): Fallible<Buffer | null> =>
            isShared ? TE.right(null) : createPack(repo, { commit, known }, neverAborted),
          ),
          TE.flatMap((pack) => fromPromise(async () => pack && cluster.writePack(commit, pack))),
        )
      }
      return pipe(
        existingCommits(repo, fresh.length > 0 ? [...earlier, ...fresh] : [], neverAborted),
        TE.flatMap((here) => {
          const present = fresh.filter((commit) => here.includes(commit))
          return TE.traverseSeqArray((commit: string) => publishOne(here, commit))(present)
        }),
      )
    },

    fetch: ({ id, seq, repoPath }, signal) => {
      const afterSeq = fetchedUpTo.get(id) ?? 0
      if (afterSeq >= seq || !existsSync(repoPath)) return TE.right(null)
      // A commit that has no pack is part of the repository's own history.
      const fetchOne = (commit: string): Fallible<void> =>
        TE.flatMap(readPack(commit), (pack) =>
          pack
            ? receivePack(repoPath, { pack, commit, refFolder: id, label: 'shared' }, signal)
            : repos.refresh(repoPath, signal),
        )
      return pipe(
        fromPromise(() => store.readFacts(Fact, id, afterSeq, seq - afterSeq)),
        TE.map(allCommitsIn),
        TE.bindTo('named'),
        TE.bindW('here', ({ named }) => existingCommits(repoPath, named, signal)),
        TE.map(({ named, here }) => named.filter((commit) => !here.includes(commit))),
        TE.flatMap(TE.traverseSeqArray(fetchOne)),
        TE.map(() => fetchedUpTo.set(id, seq)),
      )
    },
  }
}
