// The calls that are the same on both forges. Filters are applied again here, since Gitea ignores some.
import { nullable, struct } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import type { Forge, ForgeAddress, ForgeError, ForgeTask } from './forge.js'
import { orIfMissing, type Rest } from './rest.js'
import { CommentReply, IssueReply, PullReply, text, toComment, toIssue, toPull } from './shapes.js'
import type { User } from './shapes.js'

const PAGES_TO_PICK_FROM = 4
const WRITING = ['owner', 'admin', 'maintain', 'write', 'push']

type LabelEvent = { readonly label: string; readonly user: User | null }

export type Dialect = (
  rest: Rest,
  address: ForgeAddress,
) => Pick<Forge, 'listChecks' | 'listReviewComments'> & {
  readonly openIssuesQuery: string
  /** For a token that may not ask about other people's rights. It gives null where it cannot tell either. */
  readonly listWriters: ForgeTask<readonly User[] | null> | null
  /** The times that a label was put on, oldest first. */
  readonly listLabelEvents: (number: number) => ForgeTask<readonly LabelEvent[]>
}

const Repository = struct({
  default_branch: text,
  permissions: nullable(struct({ push: nullable(t.boolean) })),
})

const isSameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase()

const refuse = (detail: string): ForgeTask<never> => TE.left({ kind: 'unusable', detail })

export const forgeOver = (
  rest: Rest,
  address: ForgeAddress,
  dialect: Dialect,
  tokenSource: string,
): Forge => {
  const { openIssuesQuery, listWriters, listLabelEvents, ...own } = dialect(rest, address)
  const writers = new Map<string, boolean>()

  const askIfWriter = (user: string): ForgeTask<boolean> =>
    pipe(
      rest.get(
        struct({ permission: text }),
        `/collaborators/${encodeURIComponent(user)}/permission`,
      ),
      TE.map(({ permission }) => WRITING.includes(permission)),
      orIfMissing(false),
      TE.orElse((error: ForgeError) =>
        error.status === 403 && listWriters
          ? TE.flatMap(listWriters, (all) =>
              all ? TE.right(all.some(({ login }) => isSameName(login, user))) : TE.left(error),
            )
          : TE.left(error),
      ),
    )

  return {
    ...own,
    address,

    checkAccess: pipe(
      rest.get(Repository, ''),
      TE.tap(({ permissions }) =>
        permissions?.push === false
          ? refuse(`${tokenSource} may read ${address.repo}, but lacks the right to write to it.`)
          : rest.list(t.unknown, `/issues?${openIssuesQuery}`, { pages: 1 }),
      ),
      TE.tap(() => rest.list(t.unknown, '/pulls?state=open', { pages: 1 })),
      // A repository with no commit has no checks to ask for.
      TE.tap(({ default_branch: branch }) =>
        orIfMissing<unknown>(null)(own.listChecks(encodeURIComponent(branch))),
      ),
      TE.tap(() => askIfWriter(address.repo.split('/')[0] ?? '')),
      TE.as(tokenSource),
    ),

    canWrite: (user) => {
      const known = writers.get(user)
      return known === undefined
        ? TE.tapIO(askIfWriter(user), (can) => () => writers.set(user, can))
        : TE.right(known)
    },

    listIssues: (label) =>
      pipe(
        label
          ? rest.list(IssueReply, `/issues?${openIssuesQuery}&labels=${encodeURIComponent(label)}`)
          : rest.list(IssueReply, `/issues?${openIssuesQuery}`, { pages: PAGES_TO_PICK_FROM }),
        TE.map((all) =>
          all
            .filter(({ pull_request }) => !pull_request)
            .map(toIssue)
            .filter(({ labels }) => !label || labels.some((it) => isSameName(it, label))),
        ),
      ),

    readIssue: (number) =>
      TE.flatMap(rest.get(IssueReply, `/issues/${number}`), (reply) =>
        reply.pull_request
          ? refuse(`#${number} is a pull request, not an issue.`)
          : TE.right(toIssue(reply)),
      ),

    findLabeller: (number, label) =>
      pipe(
        listLabelEvents(number),
        TE.map(
          (events) => events.findLast((it) => isSameName(it.label, label))?.user?.login ?? null,
        ),
      ),

    listComments: (number) =>
      pipe(
        rest.list(CommentReply, `/issues/${number}/comments`),
        TE.map((all) => all.map((it) => toComment('comment', it))),
      ),

    addComment: (number, body) =>
      rest.send('POST', `/issues/${number}/comments`, { body }, t.unknown),

    findOpenPull: ({ repo, branch }) =>
      pipe(
        rest.list(
          PullReply,
          `/pulls?state=open&head=${encodeURIComponent(`${repo.split('/')[0]}:${branch}`)}`,
        ),
        TE.map((all) =>
          all.find(
            ({ head }) => head.ref === branch && isSameName(head.repo?.full_name ?? repo, repo),
          ),
        ),
        TE.map((found) => (found ? toPull(found) : null)),
      ),

    openPull: ({ repo, branch }, base, { title, body }) => {
      const head = isSameName(repo, address.repo) ? branch : `${repo.split('/')[0]}:${branch}`
      return TE.map(toPull)(rest.send('POST', '/pulls', { head, base, title, body }, PullReply))
    },

    editPull: (number, changed) => rest.send('PATCH', `/pulls/${number}`, changed, t.unknown),

    readPull: (number) => TE.map(toPull)(rest.get(PullReply, `/pulls/${number}`)),
  }
}
