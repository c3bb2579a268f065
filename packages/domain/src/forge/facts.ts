import {
  ChecksState,
  CommitId,
  Count,
  list,
  nullable,
  PullState,
  struct,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineFact, type FactsOf } from '../stream/facts.js'

/** Something on a pull request that the agent is to deal with. `key` keeps it from going there twice. */
export const Finding = struct({ key: t.string, summary: t.string, text: t.string })
export type Finding = t.TypeOf<typeof Finding>

/** The commit that a merge on the forge made, and the task's own commit that went into it. */
export const ForgeMerge = struct({
  branch: t.string,
  commit: CommitId,
  parent: nullable(CommitId),
  snapshot: CommitId,
})
export type ForgeMerge = t.TypeOf<typeof ForgeMerge>

export const pullRequestFacts = {
  /** `branch` is its head, as the remote that was pushed to names it. */
  PullRequestOpened: defineFact(
    { number: Count, url: t.string, branch: t.string, baseBranch: t.string },
    { history: ({ url }) => ['pull_request_opened', { text: url }] },
  ),

  FollowSet: defineFact(
    { follow: t.boolean },
    { history: ({ follow }) => [follow ? 'follow_on' : 'follow_off', {}] },
  ),

  ChecksNoted: defineFact(
    { checks: ChecksState },
    {
      history: ({ checks }) =>
        checks && checks !== 'pending' ? [`pull_request_checks_${checks}`, {}] : null,
    },
  ),

  PullStateNoted: defineFact(
    { state: PullState, merge: nullable(ForgeMerge) },
    { history: ({ state }) => [`pull_request_${state === 'open' ? 'reopened' : state}`, {}] },
  ),

  ForgeProblemNoted: defineFact({ problem: nullable(t.string) }, {}),

  /** `conflictKey` is set where the pull request also conflicts with its base. */
  FollowUpBegun: defineFact(
    { findings: list(Finding), conflictKey: nullable(t.string) },
    {
      history: ({ findings, conflictKey }) => [
        'follow_up_started',
        {
          text: [
            ...findings.map(({ summary }) => summary),
            ...(conflictKey ? ['a conflict'] : []),
          ].join(', '),
        },
      ],
    },
  ),

  /** The agent has been told what was found. */
  FollowUpSent: defineFact({}, { internal: true }),

  /** `comment` is to go on the pull request. */
  FollowUpEnded: defineFact({ comment: t.string }, { history: () => ['follow_up_ended', {}] }),

  CommentPosted: defineFact({ commentSeq: Count }, {}),

  FollowUpHeld: defineFact(
    { detail: t.string },
    { history: ({ detail }) => ['follow_up_held', { text: detail }] },
  ),
}

export type PullRequestFact = FactsOf<typeof pullRequestFacts>
