import { existsSync } from 'node:fs'
import { toTask } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import type { Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { findCheckout, repoForTask } from '../repositories/find.js'
import { exportTask } from './export.js'
import { importTask } from './import.js'

export const transferRoutes = (
  ports: Ports<'tasks' | 'store' | 'agents' | 'repos' | 'server'>,
): Handlers<'exportTask' | 'importTask'> => {
  /** The file's own repository is used only if it is here already, since a file must not make the server call a host. */
  const repoOfExport = (address: string, signal: AbortSignal): Fallible<string> =>
    pipe(
      repoForTask(ports, existsSync(ports.repos.pathOf(address)) ? address : null, signal),
      TE.orElse(() => repoForTask(ports, null, signal)),
    )

  return {
    exportTask: ({ params, signal }) => exportTask(ports, params.id, signal),

    importTask: (call) => {
      const { query, body, signal } = call
      return pipe(
        query.repo ? findCheckout(ports, query.repo, signal) : repoOfExport(body.task.repo, signal),
        TE.flatMap((repo) => importTask(ports, call, repo)),
        TE.map(toTask),
      )
    },
  }
}
