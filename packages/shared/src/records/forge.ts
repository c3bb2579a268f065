import * as t from 'io-ts'
import { list, nullable, oneOf, struct, withDefault } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'

export const IssueLink = struct({ number: Count, url: t.string })
export type IssueLink = t.TypeOf<typeof IssueLink>

export const IssueInfo = struct({
  number: Count,
  url: t.string,
  title: t.string,
  author: t.string,
  labels: list(t.string),
})
export type IssueInfo = t.TypeOf<typeof IssueInfo>

export const PullState = oneOf('open', 'merged', 'closed')
export const ChecksState = nullable(oneOf('pending', 'passed', 'failed'))

export const PullRequest = struct({
  number: Count,
  url: t.string,
  state: PullState,
  /** For its latest commit. Null if that has none. */
  checks: ChecksState,
  /** Whether failed checks, review comments and conflicts go to the agent. */
  follow: withDefault(t.boolean, false),
  /** How often they have gone to it since the user last stepped in. */
  rounds: withDefault(Count, 0),
  /** Why the latest look at the forge failed. `state` and `checks` are then from before. */
  problem: nullable(t.string),
})
export type PullRequest = t.TypeOf<typeof PullRequest>

export const PullRequestDraft = struct({
  title: t.string,
  body: t.string,
  /** Why Baton cannot follow it. Null if it can. */
  problem: nullable(t.string),
})
export type PullRequestDraft = t.TypeOf<typeof PullRequestDraft>

export const ForgeInfo = struct({
  /** These three are null until a forge and its token are found. */
  kind: nullable(t.string),
  api: nullable(t.string),
  repo: nullable(t.string),
  /** The label that starts a task. */
  label: nullable(t.string),
  /** What keeps Baton from using the forge, or from starting a labelled issue. Null if nothing does. */
  problem: nullable(t.string),
})
export type ForgeInfo = t.TypeOf<typeof ForgeInfo>

/** Whether a text is nothing but the web address of an issue. */
export const isIssueAddress = (text: string): boolean =>
  /^https?:\/\/\S+\/\S+\/issues\/\d+\/?([?#]\S*)?$/i.test(text.trim())
