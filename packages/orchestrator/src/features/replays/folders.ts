// Where a replay's runs have their repositories, and what those get besides the start commit.
import { existsSync } from 'node:fs'
import { cp, mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { ReplayedTask } from '@baton/domain'
import { createIsolatedRepository } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import { requireBranchConfig, type Config } from '../repositories/config.js'

export const replaysFolder = ({ server }: Ports<'server'>): string =>
  join(server.dataDir, 'replays')

export const runRepository = (ports: Ports<'server'>, replayId: string, run: number): string =>
  join(replaysFolder(ports), replayId, `run-${run + 1}`)

/** Today's agents and settings count, and not those of the commit. The replay itself runs the check. */
const writeSettings = async (repo: string, path: string, { allKeys }: Config): Promise<void> => {
  const [from, to] = [join(repo, '.baton/agents'), join(path, '.baton')]
  await rm(to, { recursive: true, force: true })
  await mkdir(to)
  if (existsSync(from)) await cp(from, join(to, 'agents'), { recursive: true, dereference: true })
  await writeFile(join(to, 'config.json'), JSON.stringify({ ...allKeys, autoCheck: false }))
}

/** Each run has one of its own, since it could read another run's snapshots in one that they shared. */
export const prepareRunRepository = (
  ports: Ports<'agents' | 'store'>,
  { repo, path, task }: { repo: string; path: string; task: ReplayedTask },
  signal: AbortSignal,
): Fallible<unknown> =>
  pipe(
    requireBranchConfig(ports, repo, task.branch, signal),
    TE.tap(({ copy }) =>
      createIsolatedRepository(repo, { path, commit: task.start, copy }, signal),
    ),
    TE.tap((config) => fromPromise(() => writeSettings(repo, path, config))),
    // The replay needed the repository's check, and so its trust.
    TE.tap(() => fromPromise(() => ports.store.setTrusted(path, true))),
  )
