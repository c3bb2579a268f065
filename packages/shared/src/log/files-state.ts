import type { Base, TaskSummary } from '../records/task.js'
import type { FactOf } from './fact.js'

/** A worktree in which one branch of a workflow works apart from the others. */
export interface Side {
  readonly name: string
  readonly parent: string | null
  /** Its parent's files when it was opened. */
  readonly start: string
  readonly snapshot: string
  /** Null until it has been merged back. */
  readonly conflicts: readonly string[] | null
}

export interface Worktree {
  readonly branch: string
  readonly path: string
  /** True when the agents' own folders are on workers, so that `path` may not exist. */
  readonly onWorkers: boolean
}

/** What the facts say of a task's files. */
export interface Files extends Pick<TaskSummary, 'merged' | 'pushed' | 'settingUp'> {
  readonly askedBranch: string | null
  readonly base: Base | null
  readonly worktree: Worktree | null
  /** True from a clean-up until the worktree is needed again. */
  readonly freed: boolean
  readonly snapshot: string | null
  readonly sides: readonly Side[]
  /** The merges since `base`, which a fork inherits. */
  readonly merges: readonly FactOf<'MergePrepared'>[]
  /** The files in which bringing in the base branch left conflict markers. */
  readonly conflicts: readonly string[]
  readonly merging: FactOf<'MergePrepared'> | null
}

export const noFiles = (askedBranch: string | null): Files => ({
  ...{ askedBranch, base: null, worktree: null, freed: false, snapshot: null, sides: [] },
  ...{ merges: [], conflicts: [], merging: null, merged: null, pushed: null, settingUp: false },
})

export const findSide = ({ sides }: Files, name: string | null): Side | null =>
  sides.findLast((side) => side.name === name) ?? null

export const latestSnapshot = (files: Files, side: string | null): string | null =>
  side === null ? files.snapshot : (findSide(files, side)?.snapshot ?? null)
