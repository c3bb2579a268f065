// A task's pull request. The forge is polled from outside, so a task is not busy while it waits for one.
import type { Status } from '@baton/shared'
import { clip, waiting, type PullRequest } from '@baton/shared/internal'
import type { ChatFact } from '../chat/facts.js'
import { endedWell } from '../landing/advance.js'
import type { HandoffFact } from '../handoffs/facts.js'
import type { RewindFact } from '../rewind/facts.js'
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
  /** The user has written meanwhile, so the agent's last words may be for them alone. */
  readonly isPrivate?: boolean
  /** The user has interrupted or rewound the work, so it must not be pushed unasked. */
  readonly isTakenOver?: boolean
}

export interface TaskPullRequest extends PullRequest {
  readonly branch: string
  readonly baseBranch: string
  /** The latest push to its branch. The task may since have been pushed to another remote. */
  readonly pushed: Readonly<Record<'remote' | 'commit', string>>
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
  /** How the user last pushed to it. A follow-up pushes in the same way. */
  readonly lastPush: Push | null
  /** What other people have pushed to its branch, and no push may undo. */
  readonly othersCommits: readonly string[]
  readonly forgeMerge: ForgeMerge | null
}

export const initialForge = {
  pullRequest: null,
  lastPush: null,
  othersCommits: [],
  forgeMerge: null,
}

type Patch = Partial<ForgeState>

const change = ({ pullRequest }: ForgeState, fields: Partial<TaskPullRequest>): Patch => ({
  pullRequest: pullRequest && { ...pullRequest, ...fields },
})

const changeRound = (task: ForgeState, fields: Partial<Round>): Patch => {
  const round = task.pullRequest?.round ?? null
  return change(task, { round: round && { ...round, ...fields } })
}

const preparedPush = ({ operation }: ForgeState): TaskPullRequest['pushed'] => {
  const prepared = operation?.prepared
  const { remote = '', commit = '' } = prepared?.type === 'PushPrepared' ? prepared : {}
  return { remote, commit }
}

const afresh = { hold: null, rounds: 0 }

const userStepsIn = (task: ForgeState): Patch =>
  task.pullRequest?.hold ? change(task, afresh) : {}

export const pullRequestReducers: Reducers<
  ForgeState,
  PullRequestFact,
  TaskFact | ReviewFact | ChatFact | HandoffFact | RewindFact
> = {
  PullRequestOpened: (task, { type: _, ...opened }) => ({
    pullRequest: {
      ...opened,
      pushed: preparedPush(task),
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

  // The agent hears of a finding once, so a fix that it has made is kept for the next push.
  FollowUpHeld: (task, { detail }) => {
    const round = task.pullRequest?.round
    return change(task, {
      hold: detail,
      round: round?.stage === 'fixing' ? { ...round, failures: 0 } : null,
    })
  },

  OperationRequested: (task, { operation }) =>
    operation.type === 'push' && !operation.isFollowUp
      ? change(task, { ...afresh, ...(task.pullRequest?.hold && { round: null }) })
      : {},

  OperationEnded: (task, { refusal }) =>
    refusal && !task.pullRequest?.hold
      ? changeRound(task, { failures: (task.pullRequest?.round?.failures ?? 0) + 1 })
      : {},

  BaseBroughtIn: ({ othersCommits }, { commit, isOwnBranch }) =>
    isOwnBranch ? { othersCommits: [...othersCommits, commit] } : {},

  Pushed: (task, { remote, commit }) => {
    const push = task.operation?.operation
    return push?.type === 'push' && remote === task.pullRequest?.pushed.remote
      ? { lastPush: { ...push, remote }, ...change(task, { pushed: { remote, commit } }) }
      : {}
  },

  // What the checks said was of the commit before.
  PushPrepared: (task, { remote, commit }) => {
    const { state, checks, pushed } = task.pullRequest ?? {}
    return state === 'open' && checks && remote === pushed?.remote && commit !== pushed.commit
      ? change(task, { checks: 'pending' })
      : {}
  },

  MessageSent: (task, { automatic }) =>
    automatic ? {} : changeRound({ ...task, ...userStepsIn(task) }, { isPrivate: true }),
  StopRequested: (task, { reason }) =>
    reason === 'interrupt' ? changeRound(task, { isTakenOver: true }) : {},
  Rewound: (task) => changeRound(task, { isTakenOver: true }),
  Resumed: userStepsIn,
  // To mark a held task as done, or to cancel any, is to have no more of its follow-up.
  TaskSettled: (task, { status }) =>
    task.pullRequest?.hold || status.type === 'cancelled'
      ? change(task, { follow: false, hold: null, round: null })
      : {},
  Forked: () => initialForge,
  Imported: () => initialForge,
}

/** For a user who takes over in the middle of a round. */
export const stopFollowing = ({ pullRequest }: ForgeState): readonly PullRequestFact[] =>
  pullRequest?.round ? [{ type: 'FollowSet', follow: false }] : []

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
