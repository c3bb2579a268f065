import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Decision } from '../stream/refusal.js'
import type { WorktreeFact } from './facts.js'
import { findParallelWorktree, latestSnapshot, type WorktreesState } from './state.js'

const isStillNews = (task: WorktreesState, fact: WorktreeFact): boolean => {
  switch (fact.type) {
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
  RecordWorktree: (
    task: WorktreesState,
    { fact }: { fact: WorktreeFact },
  ): Decision<WorktreeFact> =>
    isStillNews(task, fact) ? E.right([fact]) : refuse('conflict', 'That has already been done.'),

  /** Records a snapshot that was taken between turns. It is dropped if a newer one came first. */
  ReplaceSnapshot: (
    task: WorktreesState,
    command: { worktree: string | null; previous: string | null; snapshot: string },
  ): Decision<WorktreeFact> => {
    const { worktree, previous, snapshot } = command
    const isNews = snapshot !== previous && latestSnapshot(task, worktree) === previous
    return E.right(isNews ? [{ type: 'SnapshotTaken', side: worktree, snapshot }] : [])
  },
}
