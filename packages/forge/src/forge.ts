// What Baton needs of a forge. This package knows no task.
import type * as TE from 'fp-ts/lib/TaskEither.js'

/** `unavailable` passes by itself. `unusable` needs the user, as a wrong token does. */
export interface ForgeError {
  readonly kind: 'unavailable' | 'unusable' | 'not_found' | 'cancelled'
  readonly detail: string
  /** The status that the forge answered with, if it answered. */
  readonly status?: number
}

export type ForgeTask<A> = TE.TaskEither<ForgeError, A>

export interface ForgeAddress {
  readonly kind: 'github' | 'gitea'
  /** With no slash at its end. */
  readonly api: string
  /** As `owner/name`. */
  readonly repo: string
}

export interface Issue {
  readonly number: number
  readonly url: string
  readonly title: string
  readonly body: string
  readonly author: string
  readonly labels: readonly string[]
  readonly updatedAt: string
}

export interface Comment {
  /** No other comment or review of the pull request has it. */
  readonly key: string
  readonly author: string
  readonly body: string
  /** Set for a comment on a file. `line` is null where the forge no longer knows it. */
  readonly place: { readonly path: string; readonly line: number | null } | null
}

export interface Pull {
  readonly number: number
  readonly url: string
  readonly state: 'open' | 'merged' | 'closed'
  readonly head: string
  readonly base: string
  /** The forge also says this of a pull request that it has yet to try, so git must confirm it. */
  readonly mayConflict: boolean
  readonly mergeCommit: string | null
}

export interface Check {
  readonly name: string
  readonly state: 'pending' | 'passed' | 'failed'
  readonly url: string | null
  /** The end of its log, or else what it says of itself. */
  readonly readLog: ForgeTask<string>
}

/** A branch, and the repository that has it as `owner/name`. That may be a fork. */
export type Head = Readonly<Record<'repo' | 'branch', string>>

export type PullText = Readonly<Record<'title' | 'body', string>>

/** One repository on a forge. Every call ends when the signal that it was found with aborts. */
export interface Forge {
  readonly address: ForgeAddress
  /** Fails unless the token can write to the repository, and read all that Baton asks for. Gives where the token is from. */
  readonly checkAccess: ForgeTask<string>
  readonly canWrite: (user: string) => ForgeTask<boolean>

  /** The latest open issues, or with a label all that have it. */
  readonly listIssues: (label?: string) => ForgeTask<readonly Issue[]>
  readonly readIssue: (number: number) => ForgeTask<Issue>
  /** Who last put the label on, if the forge says. */
  readonly findLabeller: (number: number, label: string) => ForgeTask<string | null>
  /** Of an issue, or of a pull request as a whole. Oldest first. */
  readonly listComments: (number: number) => ForgeTask<readonly Comment[]>
  readonly addComment: (number: number, body: string) => ForgeTask<unknown>

  readonly findOpenPull: (head: Head) => ForgeTask<Pull | null>
  readonly openPull: (head: Head, base: string, text: PullText) => ForgeTask<Pull>
  readonly editPull: (number: number, text: Partial<PullText>) => ForgeTask<unknown>
  readonly readPull: (number: number) => ForgeTask<Pull>
  readonly listChecks: (commit: string) => ForgeTask<readonly Check[]>
  /** What submitted reviews say, without the text of an approval. */
  readonly listReviewComments: (number: number) => ForgeTask<readonly Comment[]>
}
