import { Base, behindText, CommitId, DiffSize, list, nullable, oneOf } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineFact, flag, type FactsOf } from '../stream/facts.js'

/**
 * Names one of a task's worktrees. Null is the task's own. Any other is a parallel worktree, in
 * which one branch of a workflow works apart from the rest. Stored facts call this field `side`.
 */
export const WorktreeName = nullable(t.string)

export const worktreeFacts = {
  /** Its worktree will begin from this commit, wherever the branch is by then. */
  BasePinned: defineFact({ base: Base }, { base: ({ base }) => base.commit }),

  WorktreeCreated: defineFact(
    { branch: t.string, path: t.string, base: Base, onWorkers: flag },
    {
      base: ({ base }) => base.commit,
      history: ({ branch, base }) => [
        'worktree_created',
        { branch, uncommittedLeftOut: base.leftOut.count, behind: behindText(base) },
      ],
    },
  ),

  WorktreeFreed: defineFact(
    { snapshot: nullable(CommitId) },
    { snapshot: ({ snapshot }) => snapshot, history: () => ['worktree_freed', {}] },
  ),

  SetupNoted: defineFact(
    { command: t.string, stage: oneOf('started', 'finished', 'failed') },
    { history: ({ command, stage }) => [`setup_${stage}`, { text: command }] },
  ),

  SnapshotTaken: defineFact(
    { side: WorktreeName, snapshot: CommitId },
    { snapshot: ({ snapshot }) => snapshot },
  ),

  /** A parallel worktree begins with `snapshot`, the files of the worktree `parent`. */
  SideOpened: defineFact(
    { side: t.string, parent: WorktreeName, snapshot: CommitId },
    { snapshot: ({ snapshot }) => snapshot },
  ),

  /** `snapshot` has the parent worktree's files after the merge, conflict markers included. */
  SideMerged: defineFact(
    { side: t.string, snapshot: CommitId, conflicts: list(t.string), diffSize: nullable(DiffSize) },
    {
      snapshot: ({ snapshot }) => snapshot,
      history: ({ conflicts }) => [
        'parallel_work_merged',
        { conflicts: conflicts.join(', ') || null },
      ],
    },
  ),
}

export type WorktreeFact = FactsOf<typeof worktreeFacts>
