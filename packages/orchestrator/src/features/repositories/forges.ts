// Finds each repository's forge, from its settings and its remote.
import { createForgeFinder, parseRemote } from '@baton/forge'
import { findRemote } from '@baton/git'
import type { Environment } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { orFail, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import type { Forges } from '../../ports/ports.js'
import { readConfig, type TrustPorts } from './config.js'

const FROM_REMOTE = { kind: null, api: null, repo: null }

/** It asks no host. */
export const mayHaveForge = (
  ports: TrustPorts,
  repo: string,
  signal: AbortSignal,
): Fallible<boolean> =>
  pipe(
    readConfig(ports, repo),
    recoverFrom('unusable', skip),
    TE.bindTo('config'),
    TE.bindW('remote', () => findRemote(repo, null, signal)),
    TE.map(({ config, remote }) => Boolean(config?.forge ?? (remote && parseRemote(remote.url)))),
  )

/** `ownRepo` is the one that Baton was started for. It is asked first, so its forge gets BATON_FORGE_TOKEN. */
export const createForges = (
  ports: TrustPorts,
  env: Environment,
  ownRepo: string | null,
): Forges => {
  const finder = createForgeFinder(env)
  let hasAskedOwn = ownRepo === null

  const findNow: Forges['find'] = (repo, signal) =>
    pipe(
      readConfig(ports, repo),
      TE.bindTo('config'),
      TE.bindW('remote', () => findRemote(repo, null, signal)),
      TE.bind('isTrusted', () =>
        hasAskedOwn || repo === ownRepo ? ports.agents.isTrusted(repo) : TE.right(false),
      ),
      TE.bindW('forge', ({ config, remote, isTrusted }) =>
        finder(
          { settings: config?.forge ?? FROM_REMOTE, remoteUrl: remote?.url ?? null, isTrusted },
          signal,
        ),
      ),
      TE.map(({ forge, remote }) => forge && { ...forge, remote: remote?.name ?? null }),
    )

  const find: Forges['find'] = (repo, signal) => async () => {
    if (!hasAskedOwn && ownRepo && repo !== ownRepo) {
      // While its settings cannot be read, nobody knows which host the token is for.
      const isReadable = E.isRight(await readConfig(ports, ownRepo)())
      await findNow(ownRepo, signal)()
      hasAskedOwn ||= isReadable && !signal.aborted
    }
    return findNow(repo, signal)()
  }

  return {
    find,
    require: (repo, signal) =>
      orFail(
        'unusable',
        `The remote of ${repo} leads to no GitHub or Gitea. Name one under "forge" in .baton/config.json, which counts once you trust the repository.`,
      )(find(repo, signal)),
    labelProblems: new Map(),
  }
}
