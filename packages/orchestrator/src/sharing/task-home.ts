// Makes a task at home on this server: its repository is here, and so is each commit that its facts name.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Entry, TaskState } from '@baton/shared/internal'
import type { ClusterStore } from '@baton/store'
import { askGit } from '../workspace/git.js'
import { packOf, present, receive } from '../workspace/packs.js'
import type { Repositories } from '../workspace/repositories.js'

export interface TaskHome {
  /** The state with this server's own paths. */
  readonly localise: (state: TaskState) => TaskState
  /** Fetches what facts that were read from the store need. */
  readonly takeIn: (state: TaskState, entries: readonly Entry[]) => Promise<void>
  /** Stores what new facts need, before they are. `before` is the state that they follow. */
  readonly giveOut: (
    before: TaskState | null,
    state: TaskState,
    entries: readonly Entry[],
  ) => Promise<void>
}

const commitsIn = (entries: readonly Entry[]): readonly string[] => [
  ...new Set(
    entries.flatMap(({ fact }) =>
      [
        'base' in fact && fact.base.commit,
        'commit' in fact && fact.commit,
        'snapshot' in fact && fact.snapshot,
      ].flatMap((it) => it || []),
    ),
  ),
]

const baseIn = (entries: readonly Entry[]): string | undefined =>
  entries.flatMap(({ fact }) => ('base' in fact ? fact.base.commit : []))[0]

export const taskHome = (
  repos: Repositories,
  sharing: ClusterStore | null,
  dataDir: string,
): TaskHome => ({
  localise: (state) => {
    const [repo, worktreeRoot] = [
      repos.pathOf(state.address),
      sharing && join(dataDir, 'worktrees'),
    ]
    return repo === state.repo && worktreeRoot === state.worktreeRoot
      ? state
      : { ...state, repo, worktreeRoot }
  },

  takeIn: async ({ id, repo }, entries) => {
    if (entries.length > 0 && !existsSync(repo)) await repos.refresh(repo)
    const commits = sharing ? commitsIn(entries) : []
    if (commits.length === 0 || !existsSync(repo)) return
    const here = await present(repo, commits)
    for (const commit of commits.filter((it) => !here.includes(it))) {
      const pack = await sharing?.readPack(commit)
      await (pack ? receive(repo, `${id}/shared`, commit, pack) : repos.refresh(repo))
    }
  },

  giveOut: async (before, { repo }, entries) => {
    const commits = sharing ? commitsIn(entries) : []
    if (!sharing || commits.length === 0 || !existsSync(repo)) return
    const { base, snapshot, sides = [] } = before?.files ?? {}
    const known = [
      base?.commit,
      snapshot,
      ...sides.filter((it) => !it.conflicts).map((it) => it.snapshot),
    ].flatMap((it) => it ?? [])
    const fresh = commits.filter((it) => !known.includes(it))
    for (const commit of fresh.length > 0 ? await present(repo, fresh) : []) {
      // Every server gets the base from the repository, unless it is Baton's own empty one.
      const isTheirs =
        commit === baseIn(entries) && (await askGit(repo, ['ls-tree', commit])) !== ''
      if (!isTheirs && !(await sharing.hasPack(commit)))
        await sharing.writePack(commit, await packOf(repo, [commit], known))
      known.push(commit)
    }
  },
})
