// Where GitHub differs from Gitea.
import { nullable, struct } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import type { Dialect } from './calls.js'
import type { Check, ForgeError, ForgeTask } from './forge.js'
import { orIfMissing, type Rest } from './rest.js'
import { commentFields, CommitStatus, isSubmitted, Named, Review, reviewTexts } from './shapes.js'
import { statusAsCheck, text, toComment, User } from './shapes.js'

const FAILED = ['failure', 'timed_out', 'startup_failure']
/** These have given no verdict, and will give none until someone acts. */
const UNDECIDED = ['cancelled', 'action_required', 'stale']

const CheckRun = struct({
  id: t.number,
  name: t.string,
  conclusion: nullable(t.string),
  html_url: nullable(t.string),
  app: nullable(struct({ slug: text })),
  output: nullable(struct({ title: text, summary: text, text })),
})

const LineComment = struct({
  ...commentFields,
  path: t.string,
  line: nullable(t.number),
  original_line: nullable(t.number),
  pull_request_review_id: nullable(t.number),
})

const LabelEvent = struct({ event: text, actor: nullable(User), label: nullable(Named) })

const toCheck = (rest: Rest, run: t.TypeOf<typeof CheckRun>): Check => {
  const { id, name, conclusion, html_url: url, app, output } = run
  const said = [output?.title, output?.summary, output?.text].filter(Boolean).join('\n\n')
  // A job of Actions has the id of its check run. Its log may have expired, or be out of reach.
  const log = pipe(
    rest.tail(`/actions/jobs/${id}/logs`),
    TE.orElse((error: ForgeError): ForgeTask<string> =>
      error.kind === 'cancelled' ? TE.left(error) : TE.right(said),
    ),
  )
  const isPending = conclusion === null || UNDECIDED.includes(conclusion)
  return {
    name,
    url,
    state: isPending ? 'pending' : FAILED.includes(conclusion) ? 'failed' : 'passed',
    readLog: (app ? app.slug === 'github-actions' : !said) ? log : TE.right(said),
  }
}

export const github: Dialect = (rest) => ({
  openIssuesQuery: 'state=open',

  listWriters: null,

  listLabelEvents: (number) =>
    pipe(
      rest.list(LabelEvent, `/issues/${number}/timeline`),
      TE.map((events) =>
        events.flatMap(({ event, actor, label }) =>
          event === 'labeled' && label ? { label: label.name, user: actor } : [],
        ),
      ),
    ),

  listChecks: (commit) =>
    pipe(
      rest.list(CheckRun, `/commits/${commit}/check-runs`, { field: 'check_runs' }),
      orIfMissing<readonly t.TypeOf<typeof CheckRun>[]>([]),
      TE.bindTo('runs'),
      TE.bind('statuses', () =>
        orIfMissing<readonly CommitStatus[]>([])(
          rest.list(CommitStatus, `/commits/${commit}/status`, { field: 'statuses' }),
        ),
      ),
      TE.map(({ runs, statuses }) => [
        ...runs.map((run) => toCheck(rest, run)),
        ...statuses.map((status) => statusAsCheck(status, TE.right(status.description))),
      ]),
    ),

  listReviewComments: (number) =>
    pipe(
      rest.list(Review, `/pulls/${number}/reviews`),
      TE.bindTo('reviews'),
      TE.bind('comments', () => rest.list(LineComment, `/pulls/${number}/comments`)),
      TE.map(({ reviews, comments }) => {
        const unsent = reviews.filter((it) => !isSubmitted(it)).map(({ id }) => id)
        const onLines = comments
          .filter((it) => !unsent.includes(it.pull_request_review_id ?? -1))
          .map((it) => toComment('line', it, { path: it.path, line: it.line ?? it.original_line }))
        return [...reviewTexts(reviews), ...onLines]
      }),
    ),
})
