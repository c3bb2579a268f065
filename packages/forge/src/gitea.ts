// Where Gitea differs from GitHub.
import { nullable, struct } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import type { Dialect } from './calls.js'
import type { ForgeError, ForgeTask } from './forge.js'
import { orIfMissing, type Rest } from './rest.js'
import { commentFields, CommitStatus, isSubmitted, Named, Review, reviewTexts } from './shapes.js'
import { statusAsCheck, text, toComment, User } from './shapes.js'

/** A line that is 0 is on the other side of the diff. */
const LineComment = struct({
  ...commentFields,
  path: t.string,
  position: nullable(t.number),
  original_position: nullable(t.number),
  resolver: nullable(User),
})

/** `body` is "1" where the label was put on, and empty where it was taken off. */
const LabelEvent = struct({ type: text, body: text, user: nullable(User), label: nullable(Named) })

const Job = struct({ id: t.number, name: text, head_sha: text })

/** Gitea's own Actions name a status "WORKFLOW / JOB (EVENT)". Any other service keeps its log itself. */
const logOf = (rest: Rest, commit: string, status: CommitStatus): ForgeTask<string> => {
  const said = TE.right(status.description)
  if (!/\/actions\/runs\/\d+\/jobs\//.test(status.target_url ?? '')) return said
  return pipe(
    rest.list(Job, '/actions/jobs?status=failure', { field: 'jobs', pages: 4 }),
    TE.map((jobs) =>
      jobs.find(
        ({ name, head_sha }) => head_sha === commit && status.context.includes(` / ${name} (`),
      ),
    ),
    TE.flatMap((job) => (job ? rest.tail(`/actions/jobs/${job.id}/logs`) : said)),
    TE.orElse((error: ForgeError): ForgeTask<string> =>
      error.kind === 'cancelled' ? TE.left(error) : said,
    ),
  )
}

export const gitea: Dialect = (rest, { repo }) => ({
  openIssuesQuery: 'state=open&type=issues',

  // In an organisation, those who may only read can be assignees too.
  listWriters: pipe(
    rest.get(t.unknown, `//orgs/${repo.split('/')[0]}`),
    orIfMissing<unknown>(null),
    TE.flatMap((organisation) => (organisation ? TE.right(null) : rest.list(User, '/assignees'))),
  ),

  listLabelEvents: (number) =>
    pipe(
      rest.list(LabelEvent, `/issues/${number}/timeline`),
      TE.map((events) =>
        events.flatMap(({ type, body, user, label }) =>
          type === 'label' && body === '1' && label ? { label: label.name, user } : [],
        ),
      ),
    ),

  listChecks: (commit) =>
    pipe(
      rest.list(CommitStatus, `/commits/${commit}/status`, { field: 'statuses' }),
      TE.map((statuses) => statuses.map((it) => statusAsCheck(it, logOf(rest, commit, it)))),
    ),

  listReviewComments: (number) =>
    pipe(
      rest.list(Review, `/pulls/${number}/reviews`),
      TE.bindTo('reviews'),
      TE.bind('comments', ({ reviews }) =>
        TE.traverseSeqArray(({ id }: Review) =>
          rest.list(LineComment, `/pulls/${number}/reviews/${id}/comments`),
        )(reviews.filter(isSubmitted)),
      ),
      TE.map(({ reviews, comments }) => [
        ...reviewTexts(reviews),
        ...comments
          .flat()
          .filter(({ resolver }) => !resolver)
          .map((it) =>
            toComment('line', it, {
              path: it.path,
              line: it.position || it.original_position || null,
            }),
          ),
      ]),
    ),
})
