// The replies that GitHub and Gitea have in common.
import { list, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Check, Comment, Issue, Pull } from './forge.js'

export const text = withDefault(t.string, '')
export const Named = struct({ name: t.string })
export const User = struct({ login: t.string })
export type User = t.TypeOf<typeof User>

/** A deleted account is null. */
export const loginOf = (user: User | null): string => user?.login ?? 'ghost'

const lines = (typed: string): string => typed.replaceAll('\r\n', '\n').replaceAll('\0', '')

export const IssueReply = struct({
  number: t.number,
  html_url: t.string,
  title: t.string,
  body: text,
  user: nullable(User),
  labels: withDefault(list(Named), []),
  updated_at: text,
  pull_request: nullable(t.UnknownRecord),
})

export const toIssue = (reply: t.TypeOf<typeof IssueReply>): Issue => ({
  number: reply.number,
  url: reply.html_url,
  title: lines(reply.title),
  body: lines(reply.body),
  author: loginOf(reply.user),
  labels: reply.labels.map(({ name }) => name),
  updatedAt: reply.updated_at,
})

export const commentFields = { id: t.number, user: nullable(User), body: text }
export const CommentReply = struct(commentFields)

export const toComment = (
  kind: 'comment' | 'review' | 'line',
  { id, user, body }: t.TypeOf<typeof CommentReply>,
  place: Comment['place'] = null,
): Comment => ({ key: `${kind} ${id}`, author: loginOf(user), body: lines(body), place })

export const Review = struct({ ...commentFields, state: text, dismissed: nullable(t.boolean) })
export type Review = t.TypeOf<typeof Review>

export const isSubmitted = ({ state, dismissed }: Review): boolean =>
  !dismissed && !['PENDING', 'DISMISSED', 'REQUEST_REVIEW'].includes(state)

export const reviewTexts = (reviews: readonly Review[]): readonly Comment[] =>
  reviews
    .filter((it) => isSubmitted(it) && it.state !== 'APPROVED' && it.body.trim() !== '')
    .map((it) => toComment('review', it))

const Branch = struct({ ref: text, sha: text, repo: nullable(struct({ full_name: text })) })

export const PullReply = struct({
  number: t.number,
  html_url: t.string,
  state: t.string,
  merged: nullable(t.boolean),
  merged_at: nullable(t.string),
  mergeable: nullable(t.boolean),
  merge_commit_sha: nullable(t.string),
  head: Branch,
  base: Branch,
})

export const toPull = (reply: t.TypeOf<typeof PullReply>): Pull => {
  const isMerged = reply.merged ?? reply.merged_at !== null
  return {
    number: reply.number,
    url: reply.html_url,
    state: isMerged ? 'merged' : reply.state === 'open' ? 'open' : 'closed',
    head: reply.head.sha,
    base: reply.base.ref,
    mayConflict: reply.mergeable === false,
    mergeCommit: isMerged ? reply.merge_commit_sha : null,
  }
}

/** GitHub has `state` where Gitea has `status`. */
export const CommitStatus = struct({
  context: text,
  state: nullable(t.string),
  status: nullable(t.string),
  description: text,
  target_url: nullable(t.string),
})
export type CommitStatus = t.TypeOf<typeof CommitStatus>

export const statusAsCheck = (status: CommitStatus, readLog: Check['readLog']): Check => {
  const said = status.state ?? status.status ?? 'pending'
  const state =
    said === 'pending' ? said : ['failure', 'error'].includes(said) ? 'failed' : 'passed'
  return { name: status.context || 'default', state, url: status.target_url || null, readLog }
}
