import { findProvider, findProviderProblem } from '@baton/agents'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { requestedRepo } from '../repositories/find.js'

export const modelRoutes = defineRoutes((ports: Ports<'programs' | 'repos' | 'server'>) => ({
  listModels: ({ params: { name }, query, signal }) =>
    findProvider(name)
      ? pipe(
          requestedRepo(ports, query.repo, signal),
          TE.flatMap((repo) => ports.programs.models(name, repo)),
          TE.map((models) => ({ items: models ?? [] })),
        )
      : fail('not_found', findProviderProblem(name, null) ?? name),
}))
