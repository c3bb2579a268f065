// `baton open`: a task or the board, in the browser.
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { openBrowser } from '../core/browser.js'
import { printResult } from '../core/terminal.js'
import { findTask, request } from './request.js'
import { needsServer, withSession, type SessionOptions } from './session.js'

export const open = (typedId: string | undefined, options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      needsServer(session, 'baton open'),
      TE.flatMap(() =>
        typedId === undefined
          ? TE.as(request(session, 'server', {}), '/')
          : pipe(
              findTask(session, typedId),
              TE.map(({ id }) => `/tasks/${id}`),
            ),
      ),
      TE.map((path) => {
        const page = `${session.url.replace(/\/+$/, '')}${path}#token=`
        const address = page + encodeURIComponent(session.token)
        if (process.stdout.isTTY) openBrowser(address)
        // A token that the user has set may be a secret of many machines.
        const url = process.env.BATON_TOKEN ? `${page}$BATON_TOKEN` : address
        return printResult(options, { url }, url)
      }),
    ),
  )
