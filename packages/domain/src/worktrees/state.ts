// What is on record of a task's worktrees, and the rules that keep it in order.
import type { Base, DiffSize } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { OfType } from '../stream/facts.js'
import { refuse, type Decision } from '../stream/refusal.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskCreated, TaskFact } from '../tasks/facts.js'
import type { WorktreeFact } from './facts.js'

/** Null names the task's own worktree. */
type Name = string | null
type Patch = Partial<WorktreesState>

export interface ParallelWorktree {
  readonly name: string
  readonly parent: string | null
  /** The parent's files when it was opened. */
  readonly start: string
  readonly snapshot: string
  /** Null until it has been merged back into its parent. */
  readonly conflicts: readonly string[] | null
  /** Whether the task had a sandbox when it was opened, which decides where its folder is. */
  readonly isSandboxed: boolean
}

export interface WorktreesState {
  /** The base branch that the user chose, if they did. */
  readonly requestedBranch: string | null
  readonly base: Base | null
  /** The first `base.commit`. Only a conflict that was resolved in format 1 has moved the base since. */
  readonly startCommit: string | null
  /** `onWorkers` means that agents work in the workers' folders, so `path` may not exist. */
  readonly worktree: Omit<OfType<WorktreeFact, 'WorktreeCreated'>, 'type' | 'base'> | null
  /** True from a clean-up until the worktree is needed again. */
  readonly worktreeFreed: boolean
  readonly settingUp: boolean
  /** The latest snapshot of the task's own worktree. */
  readonly snapshot: string | null
  /**
   * The latest one whose changes are accounted for, so that any later change was made by hand. A
   * merge or a clean-up saves the files without moving it. It is null when something else may have
   * written files since, such as a setup command or a turn that crashed.
   */
  readonly checkedSnapshot: string | null
  readonly parallelWorktrees: readonly ParallelWorktree[]
  /** How much `snapshot` differs from the base. Null if that could not be measured. */
  readonly measured: { readonly snapshot: string; readonly size: DiffSize } | null
}

const noFolder = { worktree: null, worktreeFreed: false, settingUp: false }

export const initialWorktrees = ({ baseBranch }: TaskCreated): WorktreesState => ({
  ...noFolder,
  requestedBranch: baseBranch,
  base: null,
  startCommit: null,
  snapshot: null,
  checkedSnapshot: null,
  parallelWorktrees: [],
  measured: null,
})

export const findParallelWorktree = (task: WorktreesState, name: Name): ParallelWorktree | null =>
  task.parallelWorktrees.findLast((it) => it.name === name) ?? null

export const latestSnapshot = (task: WorktreesState, name: string | null): string | null =>
  name === null ? task.snapshot : (findParallelWorktree(task, name)?.snapshot ?? null)

const updateParallel = (
  task: WorktreesState,
  name: Name,
  change: Partial<ParallelWorktree>,
): Patch => ({
  parallelWorktrees: task.parallelWorktrees.map((it) =>
    it.name === name ? { ...it, ...change } : it,
  ),
})

/** Makes `snapshot` the latest of one worktree. A snapshot that failed is null, and changes nothing. */
export const setSnapshot = (task: WorktreesState, name: Name, snapshot: string | null): Patch => {
  if (snapshot === null) return {}
  return name === null
    ? { snapshot, checkedSnapshot: snapshot }
    : updateParallel(task, name, { snapshot })
}

/** Notes the size of the task's whole diff. Work in a parallel worktree counts once it is merged back. */
export const setDiffSize = (
  name: Name,
  { snapshot, diffSize }: { readonly snapshot: string | null; readonly diffSize: DiffSize | null },
): Patch =>
  name === null ? { measured: snapshot && diffSize ? { snapshot, size: diffSize } : null } : {}

export const worktreeReducers: Reducers<
  WorktreesState & { readonly sandbox: boolean },
  WorktreeFact,
  TaskFact
> = {
  BasePinned: (_, { base }) => ({ base, startCommit: base.commit }),
  WorktreeCreated: (task, { type: _, base, ...worktree }) => ({
    worktree,
    base,
    startCommit: task.startCommit ?? base.commit,
  }),
  WorktreeFreed: (task, fact) => ({
    snapshot: fact.snapshot ?? task.snapshot,
    worktreeFreed: true,
  }),
  SetupNoted: (_, { stage }) =>
    stage === 'started' ? { settingUp: true, checkedSnapshot: null } : { settingUp: false },
  SnapshotTaken: (task, { side, snapshot }) => setSnapshot(task, side, snapshot),

  SideOpened: (task, { side: name, parent, snapshot }) => {
    const opened = {
      name,
      parent,
      start: snapshot,
      snapshot,
      conflicts: null,
      isSandboxed: task.sandbox,
    }
    const parallelWorktrees = [...task.parallelWorktrees, opened]
    return { parallelWorktrees, ...setSnapshot({ ...task, parallelWorktrees }, parent, snapshot) }
  },

  SideMerged: (task, { side: name, snapshot, conflicts, diffSize }) => {
    const merged = updateParallel(task, name, { conflicts })
    const parent = findParallelWorktree(task, name)?.parent ?? null
    return {
      ...merged,
      ...setSnapshot({ ...task, ...merged }, parent, snapshot),
      ...setDiffSize(parent, { snapshot, diffSize }),
    }
  },

  TaskSettled: () => ({ settingUp: false }),
  // The folder and the branch stay with the task that was copied.
  Forked: (task, fact) => ({
    ...noFolder,
    ...setSnapshot(task, fact.side, fact.snapshot),
    ...(fact.snapshot && setDiffSize(fact.side, fact)),
  }),
  Imported: () => ({ ...noFolder, checkedSnapshot: null, parallelWorktrees: [] }),
}

type Recorded = Decision<WorktreeFact>

const isStillNews = (task: WorktreesState, fact: WorktreeFact): boolean => {
  switch (fact.type) {
    case 'BasePinned':
    case 'WorktreeCreated':
      return task.worktree === null
    case 'SideOpened':
      return findParallelWorktree(task, fact.side) === null
    case 'SideMerged':
      return findParallelWorktree(task, fact.side)?.conflicts === null
    case 'WorktreeFreed':
    case 'SetupNoted':
    case 'SnapshotTaken':
      return true
  }
}

export const worktreeRules = {
  /** Records what an effect has done to a worktree, unless that is on record already. */
  RecordWorktree: (task: WorktreesState, { fact }: { fact: WorktreeFact }): Recorded =>
    isStillNews(task, fact) ? E.right([fact]) : refuse('conflict', 'That has already been done.'),

  /** Records a snapshot that was taken between turns. It is dropped if a newer one came first. */
  ReplaceSnapshot: (
    task: WorktreesState,
    command: { worktree: string | null; previous: string | null; snapshot: string },
  ): Recorded => {
    const { worktree, previous, snapshot } = command
    const isNews = snapshot !== previous && latestSnapshot(task, worktree) === previous
    return E.right(isNews ? [{ type: 'SnapshotTaken', side: worktree, snapshot }] : [])
  },
}
