// `baton preview`: starts or stops the server of a task's files.
import { setTimeout as sleep } from 'node:timers/promises'
import type { TaskSummary } from '@baton/shared'
import type { Preview } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { failed, printResult, printStatus, sanitize } from '../core/terminal.js'
import { request, type Attempt } from './request.js'
import { needsServer, withTask, type Session, type SessionOptions } from './session.js'

const POLL_MS = 200

interface PreviewOptions extends SessionOptions {
  readonly stop?: boolean
}

const whenStarted = (session: Session, task: TaskSummary, now: Preview): Attempt<Preview> =>
  now.state === 'starting'
    ? pipe(
        TE.fromTask(() => sleep(POLL_MS)),
        TE.flatMap(() => request(session, 'getPreview', { params: task })),
        TE.flatMap((next) => whenStarted(session, task, next)),
      )
    : TE.right(now)

const start = (session: Session, task: TaskSummary, options: PreviewOptions): Attempt<number> =>
  pipe(
    needsServer(session, 'baton preview'),
    TE.flatMap(() => request(session, 'startPreview', { params: task })),
    TE.flatMap((first) => whenStarted(session, task, first)),
    TE.flatMap((started) => {
      if (started.url) return TE.right(printResult(options, started, started.url))
      if (started.log) printStatus(sanitize(started.log).trimEnd())
      return TE.left(failed(started.detail ?? 'The preview has stopped.'))
    }),
  )

const stop = (session: Session, task: TaskSummary, options: PreviewOptions): Attempt<number> =>
  pipe(
    request(session, 'stopPreview', { params: task }),
    TE.map((stopped) => printResult(options, stopped, 'The preview is stopped.')),
  )

export const preview = (typedId: string, options: PreviewOptions): Promise<number> =>
  withTask(typedId, options, (session, task) =>
    (options.stop ? stop : start)(session, task, options),
  )
