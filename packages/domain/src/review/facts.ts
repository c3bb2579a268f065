import {
  CommitId,
  Count,
  list,
  nullable,
  struct,
  tagged,
  withDefault,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineFact, flag, type FactsOf, type OfType } from '../stream/facts.js'
import { Refusal } from '../stream/refusal.js'

export const branchFields = {
  /** The branch to merge into, if it is not the task's base branch. */
  into: nullable(t.string),
  /** The branch that the worktree is on, if it is not the task's own. */
  from: nullable(t.string),
  /** Goes ahead although the work is known to be unfinished. */
  anyway: t.boolean,
  /** The tree that the task's files must be, as a diff gave it. */
  expectTree: nullable(t.string),
  /** For the commit that it makes. */
  message: withDefault(t.string, ''),
}

export const landFields = {
  ...branchFields,
  /** How often a failure goes back to the agent. */
  repairs: Count,
  noVerify: t.boolean,
}

/** Work on a task's files that the user asks for, and that waits on git. One runs at a time. */
export const Operation = t.union([
  tagged('merge', branchFields),
  tagged('resolve', { agentName: t.string, ...branchFields }),
  // Brings the base branch into the files.
  tagged('update', branchFields),
  // Collects the files for the merge queue. `land` later moves the branch to their checked commit.
  tagged('queue', landFields),
  tagged('land', {}),
  tagged('push', {
    remote: nullable(t.string),
    pullRequest: t.boolean,
    // Null leaves the pull request's own, or takes the draft's for a new one.
    title: nullable(t.string),
    body: nullable(t.string),
    follow: nullable(t.boolean),
    isFollowUp: flag,
    noVerify: flag,
    ...branchFields,
  }),
  // Brings in what has reached the pull request's branches, at the start of a follow-up.
  tagged('fetch', {}),
  // A null `handoffIndex` undoes the latest rewind.
  tagged('rewind', { handoffIndex: nullable(Count) }),
  // Keeps the files in git and removes the worktrees, for a clean-up or a delete.
  tagged('free', {}),
])
export type Operation = t.TypeOf<typeof Operation>

/** Where a `free` operation has left the files. */
export const KeptFiles = struct({ keptRef: nullable(t.string), freed: t.boolean, detail: t.string })
export type KeptFiles = t.TypeOf<typeof KeptFiles>

export const reviewFacts = {
  /** `request` is its Idempotency-Key, which counts as used only if the operation succeeds. */
  OperationRequested: defineFact(
    { operation: Operation, request: nullable(struct({ key: t.string, fingerprint: t.string })) },
    {},
  ),

  OperationCancelled: defineFact({}, { internal: true }),

  /** The request that asked for the operation is answered from this. */
  OperationEnded: defineFact({ refusal: nullable(Refusal), kept: nullable(KeptFiles) }, {}),

  /** Recorded before `branch` moves from `parent` to `commit`, so that a restart can finish the move. */
  MergePrepared: defineFact(
    { branch: t.string, parent: nullable(CommitId), commit: CommitId, snapshot: CommitId },
    { snapshot: ({ snapshot }) => snapshot, commit: ({ commit }) => commit },
  ),

  MergeEnded: defineFact(
    { branch: t.string, commit: CommitId, error: nullable(t.string) },
    {
      history: ({ branch, commit, error }) =>
        error === null ? ['merged', { branch, commit }] : ['merge_failed', { branch, text: error }],
    },
  ),

  /**
   * The base branch at `commit` has been merged into the task's files. With `inProgress`, git knows of
   * that merge, and has it under way if there are conflicts. Format 1 only changed the files.
   * With `isOwnBranch`, the commits are those that someone else has pushed to the task's branch.
   */
  BaseBroughtIn: defineFact(
    {
      commit: CommitId,
      snapshot: CommitId,
      conflicts: list(t.string),
      inProgress: flag,
      isOwnBranch: flag,
    },
    {
      snapshot: ({ snapshot }) => snapshot,
      base: ({ commit, isOwnBranch }) => (isOwnBranch ? null : commit),
      history: ({ commit, conflicts, isOwnBranch }) => [
        isOwnBranch ? 'commits_brought_in' : 'base_brought_in',
        { commit, conflicts: conflicts.join(', ') || null },
      ],
    },
  ),

  /** git has been asked how the task's files compare with its base branch, and with what was pushed. */
  StandingNoted: defineFact({ unmerged: t.boolean, unpushed: t.boolean }, {}),

  /** Recorded before `commit` is pushed, so that a restart pushes the same commit. */
  PushPrepared: defineFact(
    { remote: t.string, branch: t.string, commit: CommitId },
    { commit: ({ commit }) => commit },
  ),

  PushFailed: defineFact(
    { remote: t.string, error: t.string },
    { history: ({ remote, error }) => ['push_failed', { remote, text: error }] },
  ),

  Pushed: defineFact(
    { remote: t.string, commit: CommitId, pullRequest: nullable(t.string) },
    {
      commit: ({ commit }) => commit,
      history: ({ remote, commit, pullRequest }) => [
        'pushed',
        { remote, commit, text: pullRequest },
      ],
    },
  ),
}

export type ReviewFact = FactsOf<typeof reviewFacts>
export type OperationEnded = OfType<ReviewFact, 'OperationEnded'>
export type MergePrepared = OfType<ReviewFact, 'MergePrepared'>
export type PushPrepared = OfType<ReviewFact, 'PushPrepared'>
export type Prepared = MergePrepared | PushPrepared
