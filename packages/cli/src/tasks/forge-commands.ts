// The commands `issues`, `follow` and `notify`.
import type { Settings } from '@baton/shared'
import { clip, settingsEtag } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { formatTable, printResult, sanitize } from '../core/terminal.js'
import { pullRequestText } from './describe.js'
import { request, type Attempt } from './request.js'
import { chooseRepo, withSession, withTask, type SessionOptions } from './session.js'

const TITLE_CHARS = 80

export const issues = (options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      chooseRepo(session, options),
      TE.flatMap((repo) => request(session, 'listIssues', { query: { repo } })),
      TE.map(({ items }) => {
        const rows = items.map(({ number, title, author, labels }) => [
          `#${number}`,
          clip(title, TITLE_CHARS),
          author,
          labels.join(', '),
        ])
        const table = formatTable([['ISSUE', 'TITLE', 'AUTHOR', 'LABELS'], ...rows])
        return printResult(options, { items }, rows.length > 0 ? table : 'There is no open issue.')
      }),
    ),
  )

export const follow = (
  id: string,
  options: SessionOptions & { readonly stop?: boolean },
): Promise<number> =>
  withTask(id, options, (session, params) =>
    pipe(
      request(session, 'followPullRequest', { params, body: { follow: !options.stop } }),
      TE.map((task) => printResult(options, task, sanitize(pullRequestText(task) ?? ''))),
    ),
  )

export const notify = (command: string | undefined, options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      request(session, 'getSettings', {}),
      TE.flatMap((settings): Attempt<Settings> =>
        command === undefined
          ? TE.right(settings)
          : request(session, 'putSettings', {
              body: { ...settings, notify: command.trim() || null },
              ifMatch: settingsEtag(settings),
            }),
      ),
      TE.map(({ notify = null }) =>
        printResult(options, { notify }, sanitize(notify ?? 'There is no notify command.')),
      ),
    ),
  )
