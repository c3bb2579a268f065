// One version of a task's files. `why/versions.ts` works them out from the facts.

/**
 * `hand` is whatever changed the files while no agent was at work: the user, a setup or a workflow's
 * own code. `update` brought the base branch in, and `merge` a parallel worktree.
 */
export type Author =
  | { readonly type: 'handoff'; readonly index: number; readonly followUp: string | null }
  | { readonly type: 'base' | 'hand' | 'update' | 'merge' }

export interface Version {
  readonly commit: string
  /** The commits of the versions that it was made from. A commit of the base has none. */
  readonly parents: readonly string[]
  readonly author: Author
  readonly hasConflicts?: boolean
}
