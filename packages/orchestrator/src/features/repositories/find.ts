import { join } from 'node:path'
import { initRepository } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'

/** The checkout for a path or git URL that the user gave. */
export const findCheckout = (
  { repos }: Ports<'repos'>,
  typed: string,
  signal: AbortSignal,
): Fallible<string> =>
  pipe(
    repos.find(typed, signal),
    TE.mapLeft(({ detail }) => ({ kind: 'unusable', detail })),
  )

/** The checkout that a request names, or else the server's own. Null when there is neither. */
export const requestedRepo = (
  ports: Ports<'repos' | 'server'>,
  typed: string | null | undefined,
  signal: AbortSignal,
): Fallible<string | null> =>
  typed ? findCheckout(ports, typed, signal) : TE.right(ports.server.repo)

/** As `requestedRepo`, but with neither it gives an empty repository in the data folder. */
export const repoForTask = (
  ports: Ports<'repos' | 'server'>,
  typed: string | null | undefined,
  signal: AbortSignal,
): Fallible<string> =>
  TE.flatMap(requestedRepo(ports, typed, signal), (repo): Fallible<string> =>
    repo ? TE.right(repo) : initRepository(join(ports.server.dataDir, 'scratch'), signal),
  )
