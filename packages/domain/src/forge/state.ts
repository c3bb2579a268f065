// A task's pull request. The forge is polled from outside, so a task is not busy while it waits for one.
import type { Status } from '@baton/shared'
import { clip, waiting, type PullRequest } from '@baton/shared/internal'
import type { ChatFact } from '../chat/facts.js'
import { endedWell } from '../landing/advance.js'
import type { LandingState } from '../landing/state.js'
import type { Operation, ReviewFact } from '../review/facts.js'
import type { OfType } from '../stream/facts.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { STATUS_CHARS } from '../tasks/state.js'
import { hasWorkUnderWay } from '../workflows/state.js'
import type { ForgeMerge, PullRequestFact } from './facts.js'
import type { IssueState } from './issue.js'

export type Push = OfType<Operation, 'push'>

/** One trip to the agent and back: fetch what others pushed, have it fix what was found, and push. */
export interface Round extends Omit<OfType<PullRequestFact, 'FollowUpBegun'>, 'type'> {
  readonly stage: 'fetching' | 'fixing'
  /** How often git has failed in this stage. */
  readonly failures: number
}

export interface TaskPullRequest extends PullRequest {
  readonly branch: string
  readonly baseBranch: string
  /** The keys of the findings that the agent has had. */
  readonly told: readonly string[]
  readonly round: Round | null
  /** Why it waits for the user. */
  readonly hold: string | null
  /** What is yet to be said on it, each with the `seq` of its fact. */
  readonly comments: readonly { readonly seq: number; readonly text: string }[]
}

export interface ForgeState extends LandingState, IssueState {
  readonly pullRequest: TaskPullRequest | null
  /** How the user last pushed. A follow-up pushes in the same way. */
  readonly lastPush: Push | null
  readonly forgeMerge: ForgeMerge | null
}

export const initialForge = { pullRequest: null, lastPush: null, forgeMerge: null }

type Patch = Partial<ForgeState>

const change = ({ pullRequest }: ForgeState, fields: Partial<TaskPullRequest>): Patch => ({
  pullRequest: pullRequest && { ...pullRequest, ...fields },
})

const afresh = { hold: null, rounds: 0 }

const userStepsIn = (task: ForgeState): Patch =>
  task.pullRequest?.hold ? change(task, afresh) : {}

export const pullRequestReducers: Reducers<
  ForgeState,
  PullRequestFact,
  TaskFact | ReviewFact | ChatFact
> = {
  PullRequestOpened: (_, { type: __, ...opened }) => ({
    pullRequest: {
      ...opened,
      ...afresh,
      state: 'open',
      checks: null,
      follow: false,
      problem: null,
      told: [],
      round: null,
      comments: [],
    },
  }),

  FollowSet: (task, { follow }) =>
    change(task, { follow, ...afresh, ...(!follow && { round: null }) }),

  ChecksNoted: (task, { checks }) => change(task, { checks }),

  PullStateNoted: (task, { state, merge }, { at }) => ({
    ...change(task, { state, round: null, hold: null }),
    ...(merge && {
      forgeMerge: merge,
      merges: [...task.merges, { type: 'MergePrepared', ...merge }],
      merged: { branch: merge.branch, commit: merge.commit, at },
      unmerged: task.unpushed || task.pushed?.commit !== merge.snapshot,
    }),
  }),

  ForgeProblemNoted: (task, { problem }) => change(task, { problem }),

  FollowUpBegun: (task, { findings, conflictKey }) =>
    change(task, { round: { findings, conflictKey, stage: 'fetching', failures: 0 } }),

  FollowUpSent: (task) => {
    const { round, told = [], rounds = 0 } = task.pullRequest ?? {}
    if (!round) return {}
    return change(task, {
      round: { ...round, stage: 'fixing', failures: 0 },
      rounds: rounds + 1,
      told: [
        ...told,
        ...round.findings.map(({ key }) => key),
        ...(round.conflictKey ? [round.conflictKey] : []),
      ],
    })
  },

  FollowUpEnded: (task, { comment: text }, { seq }) =>
    change(task, { round: null, comments: [...(task.pullRequest?.comments ?? []), { seq, text }] }),

  CommentPosted: (task, { commentSeq }) =>
    change(task, { comments: task.pullRequest?.comments.filter(({ seq }) => seq !== commentSeq) }),

  FollowUpHeld: (task, { detail }) => change(task, { hold: detail, round: null }),

  OperationRequested: (task, { operation }) =>
    operation.type === 'push' && !operation.isFollowUp
      ? { lastPush: operation, ...change(task, afresh) }
      : {},

  OperationEnded: (task, { refusal }) => {
    const round = task.pullRequest?.round
    return round && refusal
      ? change(task, { round: { ...round, failures: round.failures + 1 } })
      : {}
  },

  // What the checks said was of the commit before.
  PushPrepared: (task, { commit }) =>
    task.pullRequest?.state === 'open' && task.pullRequest.checks && commit !== task.pushed?.commit
      ? change(task, { checks: 'pending' })
      : {},

  MessageSent: (task, { automatic }) => (automatic ? {} : userStepsIn(task)),
  Resumed: userStepsIn,
  // To mark a held task as done, or to cancel any, is to have no more of its follow-up.
  TaskSettled: (task, { status }) =>
    task.pullRequest?.hold || status.type === 'cancelled'
      ? change(task, { follow: false, hold: null, round: null })
      : {},
  Forked: () => initialForge,
  Imported: () => initialForge,
}

export const pullRequestWait = (task: ForgeState): Status | null => {
  const hold = task.pullRequest?.hold
  return hold && !hasWorkUnderWay(task) && endedWell(task.statusAtRest)
    ? waiting('pull_request', clip(hold, STATUS_CHARS))
    : null
}

export const pullRequestView = ({ pullRequest }: ForgeState): PullRequest | null => {
  if (!pullRequest) return null
  const { number, url, state, checks, follow, rounds, problem } = pullRequest
  return { number, url, state, checks, follow, rounds, problem }
}
