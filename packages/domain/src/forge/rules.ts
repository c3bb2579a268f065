import * as E from 'fp-ts/lib/Either.js'
import { tellAgent, type NewMessage, type SendingFact } from '../chat/sending.js'
import { endsOnQuestion } from '../handoffs/queries.js'
import { endedWell, isAtRest, operationRequested } from '../landing/advance.js'
import type { LandingFact } from '../landing/facts.js'
import { landingRules } from '../landing/rules.js'
import type { ReviewFact } from '../review/facts.js'
import {
  blocked,
  fromOperation,
  operationCancelled,
  operationEnded,
  reviewRules,
} from '../review/rules.js'
import type { OfType } from '../stream/facts.js'
import { prepend, refuse, type Decision, type Refusal } from '../stream/refusal.js'
import type { Finding, ForgeMerge, PullRequestFact } from './facts.js'
import { stopFollowing, type ForgeState, type TaskPullRequest } from './state.js'
import { fetchedText, followUpComment, followUpPrompt, type Fetched } from './texts.js'

export const MOST_ROUNDS = 3
/** A push can lose a race with someone else's, and the next try brings theirs in. */
const GIT_TRIES = 3
const FINDINGS_AT_ONCE = 30

type ForgeFact = PullRequestFact | ReviewFact | LandingFact | SendingFact
type ForgeDecision = Decision<ForgeFact>

/** Commits from the forge, merged into a task's files. */
export interface BroughtIn extends Fetched {
  readonly fact: OfType<ReviewFact, 'BaseBroughtIn'>
}

/** What one look at the forge has found, while the last push to it was `pushed`. */
export interface PullRequestNews extends Pick<TaskPullRequest, 'number' | 'state' | 'checks'> {
  readonly pushed: string
  readonly merge: ForgeMerge | null
  readonly findings: readonly Finding[]
  readonly conflictKey: string | null
}

const isFree = (task: ForgeState): boolean =>
  isAtRest(task) &&
  !task.operation &&
  endedWell(task.statusAtRest) &&
  task.landing?.stage !== 'queued' &&
  task.landing?.stage !== 'repairing'

export const awaitsFindings = (task: ForgeState): boolean => {
  const { state, follow, round, hold } = task.pullRequest ?? {}
  return state === 'open' && follow === true && !round && !hold && isFree(task)
}

const held = (detail: string): PullRequestFact => ({ type: 'FollowUpHeld', detail })

const beginRound = (
  { told, rounds }: TaskPullRequest,
  news: PullRequestNews,
): readonly PullRequestFact[] => {
  const findings = news.findings.filter(({ key }) => !told.includes(key)).slice(0, FINDINGS_AT_ONCE)
  const conflictKey = told.includes(news.conflictKey ?? '') ? null : news.conflictKey
  const first = findings[0]?.summary ?? (conflictKey && 'a conflict with its base')
  if (!first) return []
  return rounds >= MOST_ROUNDS
    ? [
        held(
          `Its pull request has gone back to the agent ${MOST_ROUNDS} times, and now has ${first}.`,
        ),
      ]
    : [{ type: 'FollowUpBegun', findings, conflictKey }]
}

/** A round's two operations are asked for whenever the task is free and they are still due. */
export const advanceFollowUp = (task: ForgeState): readonly ForgeFact[] => {
  const { pullRequest, lastPush } = task
  const round = pullRequest?.round
  if (round?.isTakenOver) return stopFollowing(task)
  if (!round || pullRequest.hold || !lastPush || !isFree(task)) return []
  if (round.stage === 'fetching') return [operationRequested({ type: 'fetch' })]
  if (endsOnQuestion(task)) return []
  const message = `Follow up on #${pullRequest.number}`
  const unasked = { pullRequest: false, title: null, body: null, follow: null, expectTree: null }
  return [operationRequested({ ...lastPush, ...unasked, message, anyway: false, isFollowUp: true })]
}

const isOfRound = ({ operation, pullRequest }: ForgeState): boolean => {
  const running = operation?.operation
  return (
    Boolean(pullRequest?.round) &&
    (running?.type === 'fetch' || (running?.type === 'push' && running.isFollowUp))
  )
}

const afterFailure = (task: ForgeState, refusal: Refusal | null): readonly PullRequestFact[] => {
  const round = task.pullRequest?.round
  if (!round || !refusal || !isOfRound(task)) return []
  if (refusal.reason === 'git' && round.failures + 1 < GIT_TRIES && !task.operation?.cancelled)
    return []
  const what =
    round.stage === 'fetching' ? 'The follow-up could not begin.' : 'The fix could not be pushed.'
  return [held(`${what} ${refusal.detail}`)]
}

const tellAfter = (
  task: ForgeState,
  facts: readonly ForgeFact[],
  text: string,
  recipient: NewMessage['recipient'],
): ForgeDecision =>
  task.operation?.cancelled
    ? E.left(operationCancelled)
    : prepend(facts, tellAgent({ ...task, seq: task.seq + facts.length }, text, recipient))

export interface PushEnd {
  readonly operationSeq: number
  readonly pullRequest: string | null
  readonly refusal: Refusal | null
  /** The pull request that the forge has for the branch. */
  readonly opened?: Omit<OfType<PullRequestFact, 'PullRequestOpened'>, 'type'>
  /** For a follow-up: the files that differ from the push before, and the agent's last words. */
  readonly fix?: { readonly files: readonly string[]; readonly said: string }
}

const afterPush = (task: ForgeState, { opened, fix }: PushEnd): readonly PullRequestFact[] => {
  const { pullRequest, operation } = task
  const [asked, commit] = [operation?.operation, operation?.prepared?.commit ?? '']
  const isNew = opened && (opened.number !== pullRequest?.number || pullRequest.state !== 'open')
  const follow = asked?.type === 'push' && (opened || pullRequest) ? asked.follow : null
  const round = pullRequest?.round
  const files = commit === pullRequest?.pushed.commit ? null : (fix?.files ?? [])
  return [
    ...(round && isOfRound(task)
      ? [
          {
            type: 'FollowUpEnded',
            comment: followUpComment(
              round,
              { commit, files },
              round.isPrivate ? '' : (fix?.said ?? ''),
            ),
          } as const,
        ]
      : []),
    ...(isNew ? [{ type: 'PullRequestOpened', ...opened } as const] : []),
    ...(follow === null || follow === (!isNew && pullRequest?.follow)
      ? []
      : [{ type: 'FollowSet', follow } as const]),
  ]
}

export const forgeRules = {
  /** To turn it on again also lets a follow-up that waits for the user go on. */
  SetFollow: ({ pullRequest }: ForgeState, { follow }: { follow: boolean }): ForgeDecision => {
    if (pullRequest?.state !== 'open')
      return refuse(
        'conflict',
        'The task has no open pull request that Baton opened through a forge.',
      )
    return E.right(
      follow === pullRequest.follow && !pullRequest.hold ? [] : [{ type: 'FollowSet', follow }],
    )
  },

  /** It is dropped while a push is under way, or if there has been one since the look. */
  NotePullRequest: (
    task: ForgeState,
    { news, problem = null }: { news: PullRequestNews; problem?: string | null },
  ): ForgeDecision => {
    const { pullRequest: known, operation } = task
    const { number, state, checks, merge } = news
    const isLate = known?.pushed.commit !== news.pushed || operation?.operation.type === 'push'
    if (known?.number !== number || known.state === 'merged' || isLate) return E.right([])
    return E.right([
      ...(known.problem === problem ? [] : [{ type: 'ForgeProblemNoted', problem } as const]),
      ...(checks === known.checks ? [] : [{ type: 'ChecksNoted', checks } as const]),
      ...(state === known.state ? [] : [{ type: 'PullStateNoted', state, merge } as const]),
      ...(state === 'open' && awaitsFindings(task) ? beginRound(known, news) : []),
    ])
  },

  NoteForgeProblem: (
    { pullRequest }: ForgeState,
    { problem }: { problem: string },
  ): ForgeDecision =>
    E.right(
      pullRequest && pullRequest.problem !== problem
        ? [{ type: 'ForgeProblemNoted', problem }]
        : [],
    ),

  NoteComment: (
    { pullRequest }: ForgeState,
    { commentSeq }: { commentSeq: number },
  ): ForgeDecision =>
    E.right(
      pullRequest?.comments.some(({ seq }) => seq === commentSeq)
        ? [{ type: 'CommentPosted', commentSeq }]
        : [],
    ),

  /** Others' commits that merge cleanly, in the middle of a `fetch` or a `push`. */
  BringInCommits: fromOperation(
    (task: ForgeState, { fact }: Pick<BroughtIn, 'fact'>): ForgeDecision =>
      task.operation?.cancelled ? E.left(operationCancelled) : E.right([fact]),
  ),

  /** `conflicted` is the last thing that was fetched, if the agent must resolve it. */
  EndFetch: fromOperation(
    (
      task: ForgeState,
      end: {
        merged: readonly Fetched[]
        conflicted: BroughtIn | null
        recipient: NewMessage['recipient']
      },
    ): ForgeDecision => {
      const { round, url = '' } = task.pullRequest ?? {}
      const { merged, conflicted, recipient } = end
      if (!round) return E.right([operationEnded(null)])
      const facts = [
        ...(conflicted ? [conflicted.fact] : []),
        operationEnded(null),
        { type: 'FollowUpSent' } as const,
      ]
      const prompt = followUpPrompt(url, round, [...merged, ...(conflicted ? [conflicted] : [])])
      return tellAfter(task, facts, prompt, recipient)
    },
  ),

  /** Ends a push whose work conflicts with what someone else has pushed, and gives that to the agent. */
  ResolveBeforePush: fromOperation(
    (
      task: ForgeState,
      end: { conflicted: BroughtIn; recipient: NewMessage['recipient'] },
    ): ForgeDecision => {
      const { conflicted, recipient } = end
      const clash = `Someone else has pushed commits to ${conflicted.branch} that conflict with the task's.`
      const refusal = (advice: string): Refusal =>
        blocked('diverged', `${clash} ${advice}`, { files: conflicted.conflicts })
      const tell = (...ending: readonly ForgeFact[]): ForgeDecision =>
        tellAfter(task, [conflicted.fact, ...ending], fetchedText(conflicted), recipient)
      if (!isOfRound(task))
        return tell(
          operationEnded(refusal('Its agent is resolving that. Push again when it is done.')),
        )
      // It counts as a round, since an agent that gives the merge up would meet it without end.
      return (task.pullRequest?.rounds ?? 0) < MOST_ROUNDS
        ? tell(operationEnded(null), { type: 'FollowUpSent' })
        : E.right([
            held(`The fix could not be pushed. ${clash}`),
            operationEnded(refusal('The task waits for you.')),
          ])
    },
  ),

  /** As the rule of `review`, with what the push means for the pull request. */
  EndPush: (task: ForgeState, end: PushEnd): ForgeDecision =>
    prepend(afterPush(task, end), reviewRules.EndPush(task, end)),

  /** As the rule of `landing`, with what a failure means for a follow-up. */
  EndOperation: (
    task: ForgeState,
    end: Parameters<typeof landingRules.EndOperation>[1],
  ): ForgeDecision =>
    prepend(afterFailure(task, end.refusal), landingRules.EndOperation(task, end)),
}
