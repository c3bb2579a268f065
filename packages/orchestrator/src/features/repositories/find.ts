import { join } from 'node:path'
import { initRepository } from '@baton/git'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Failure, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'

type RepoPorts = Ports<'repos' | 'server'>
type Typed = string | null | undefined
type Found = Fallible<string>

/** The checkout for a path or git URL that the user gave. */
export const findCheckout = ({ repos }: RepoPorts, typed: string, signal: AbortSignal): Found =>
  TE.orElseW(({ detail }: Failure) => fail('unusable', detail))(repos.find(typed, signal))

/** The checkout that a request names, or else the server's own. Null when there is neither. */
export const requestedRepo = (
  ports: RepoPorts,
  typed: Typed,
  signal: AbortSignal,
): Fallible<string | null> =>
  typed ? findCheckout(ports, typed, signal) : TE.right(ports.server.repo)

/** As `requestedRepo`, but with neither it gives an empty repository in the data folder. */
export const repoForTask = (ports: RepoPorts, typed: Typed, signal: AbortSignal): Found =>
  TE.flatMap(requestedRepo(ports, typed, signal), (repo): Found =>
    repo ? TE.right(repo) : initRepository(join(ports.server.dataDir, 'scratch'), signal),
  )
