// Every operation that runs git takes an AbortSignal last, and gives a GitTask. An abort ends git
// and all that it started, and gives `cancelled`. Each contract is stated where it is defined.
export type { GitError, GitTask } from './error.js'

// Repositories and branches
export { clonePath, isGitUrl, repositoriesIn, type Repositories } from './clones.js'
export {
  commitAllFiles,
  expandPath,
  findRepository,
  folderWithin,
  initRepository,
} from './repository.js'
export { findBranch, findRenamedBranch, inspectCheckout, listBranches } from './repository.js'
export { readFromOtherBranch, type BranchTip } from './repository.js'

// Worktrees, snapshots and diffs
export { isUpToDate, type Worktree } from './worktree.js'
export { createWorktree, planWorktree, restoreWorktree } from './restore.js'
export {
  adoptSpare,
  describeCheckoutSettings,
  describeEdits,
  hasManyFiles,
  likelyBase,
  settleIndex,
} from './spare.js'
export { copiesFingerprint, copyIgnoredFiles, isSetUp, markSetUp } from './setup.js'
export { snapshotBase, takeSnapshot } from './snapshot.js'
export { snapshotCheckout } from './checkout-snapshot.js'
export { snapshotRewind } from './rewind.js'
export { mergeSnapshots } from './three-way.js'
export { missingSubmodules } from './submodules.js'
export { listKept, restoreKept, type KeptRef } from './kept.js'
export { archiveWorktree, removeWorktree } from './remove.js'
export type { DiffRequest } from './diff.js'
export { filesDiffer, isEditedSinceSnapshot, readDiff, summarizeChanges } from './diff.js'
export { NO_TREE } from './seen-trees.js'
export { changedFiles, listFiles } from './file-lists.js'

// Sandboxes
export { collectFromSandbox, shareWithSandbox } from './sandbox.js'
export { sandboxedParallelPath } from './sandbox-folder.js'

// To merge: collectWork, findBranch, prepareMerge, landMerge.
// To land: collectWork, draftCandidate, passThroughHooks, commitCandidate, landMerge.
// To push: chooseRemote, collectWork, commitWork, pushBranch.
export { collectWork, type Expectations, type Work, type WorkSource } from './work.js'
export { prepareMerge, type MergeRequest } from './merge.js'
export { commitCandidate, draftCandidate, hasCommitHooks, passThroughHooks } from './candidate.js'
export type { Draft } from './candidate.js'
export { checkWayIsClear, landMerge } from './land.js'
export { snapshotConflicts, snapshotUpdate } from './update.js'
export { readDrift } from './drift.js'
export { findDoubtfulMerges, readStanding } from './standing.js'
export { chooseRemote, commitWork, pushBranch } from './push.js'

// Pull requests
export {
  fetchBranch,
  findConflicts,
  findParent,
  findRemote,
  hasInHistory,
} from './remote-branch.js'
export { joinWithRemote, readTemplate, snapshotWithCommits } from './remote-branch.js'

// Folders in which commands run on a commit
export {
  noteSetup,
  readTree,
  removeRunFolder,
  resetRunFolder,
  setupFingerprint,
} from './run-folder.js'

// Where lines came from
export { blameLines, describeCommits, NO_SUCH_LINE } from './blame.js'
export type { BlamedLine, CommitFacts, Lines } from './blame.js'
export {
  isCommitOfTask,
  NO_SNAPSHOTS,
  traceCommit,
  traceDiffSide,
  treesOf,
  type TaskFiles,
} from './trace.js'
export { branchHasTask, filesWrittenIn, listTaskCommits, writeNote } from './notes.js'
export { trailerOf } from './trailer.js'

// Replays
export { commitForGrading, createIsolatedRepository, solutionOf } from './replay.js'

// Commits between machines
export { createPack, existingCommits, isEmptyCommit, receivePack } from './packs.js'
export { exportSnapshots, importSnapshots, type SnapshotSet } from './packs.js'
export { checkOutCachedWorktree, snapshotCachedWorktree } from './cached-worktree.js'
export type { CachedWorktree } from './cached-worktree.js'
