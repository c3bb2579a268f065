// Polls the forges for labelled issues and for news of pull requests, so that nothing needs a public address.
import { existsSync } from 'node:fs'
import { isGitUrl } from '@baton/git'
import type { TaskStart } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, skip, type Failure, type Fallible } from '../../engine/failure.js'
import { repeatUntilAborted } from '../../engine/waiting.js'
import type { Ports, RepoForge } from '../../ports/ports.js'
import { readConfig } from '../repositories/config.js'
import { labelWatcher } from './labels.js'
import { lookAtPullRequest } from './look.js'

const TICK_MS = 500
const USUAL_POLL_SECONDS = 60
/** How often a repository's settings are read, to learn of a new label or a shorter interval. */
const SETTINGS_MS = 2000
const MOST_BACKOFF = 16

type PollPorts = Ports<'store' | 'tasks' | 'agents' | 'repos' | 'forges' | 'server' | 'report'>

export type StartIssue = (
  request: { repo: string; issue: number; taskId: string; start: TaskStart },
  signal: AbortSignal,
) => Fallible<unknown>

interface Pace {
  lookedAtMs: number
  /** The wait doubles with each look in a row that has failed. */
  failures: number
  isLooking: boolean
  settings: {
    readonly atMs: number
    readonly label: string | null
    readonly start: TaskStart
    readonly pollMs: number
  } | null
}

/** Resolves when the server has stopped and the last look has ended. */
export const pollForges = async (ports: PollPorts, startIssue: StartIssue): Promise<void> => {
  const { store, tasks, repos, forges, server, report } = ports
  const signal = server.stopping
  const paces = new Map<string, Pace>()
  const looks = new Set<Promise<unknown>>()
  const watchLabel = labelWatcher()
  /** A task's repository never changes. */
  const repoOfTask = new Map<string, string>()

  /** The repositories that may have a label or have a pull request, with the tasks of those. */
  const listRepos = async (): Promise<ReadonlyMap<string, readonly string[]>> => {
    const trusted = (await store.keyValues.list('trust')).map(({ key }) => key)
    const all = new Map<string, string[]>(
      [...(server.repo ? [repos.addressOf(server.repo)] : []), ...trusted].map((it) => [it, []]),
    )
    for (const { key: id } of await store.keyValues.list('pull-request')) {
      const repo = repoOfTask.get(id) ?? (await store.readSummary(id))?.repo
      if (!repo) continue
      repoOfTask.set(id, repo)
      all.set(repo, [...(all.get(repo) ?? []), id])
    }
    return all
  }

  const lookAtTask = (forge: RepoForge, id: string): Fallible<unknown> =>
    TE.flatMap(tasks.open(id, signal), (task): Fallible<unknown> => {
      const { pullRequest: known, operation } = task
      if (operation?.operation.type === 'push') return skip
      // One that is closed is still watched, since it can be opened again.
      if (known && (known.state !== 'merged' || known.comments.length > 0))
        return lookAtPullRequest(ports, { forge, task, known, signal })
      return fromPromise(async () => {
        await store.keyValues.remove('pull-request', id)
        repoOfTask.delete(id)
        // A push that began meanwhile may have opened another.
        const now = await store.readSummary(id)
        if (now && now.seq !== task.seq) await store.keyValues.put('pull-request', id, '{}', id)
      })
    })

  /** Gives whether the forge answered. */
  const look = async (
    address: string,
    ids: readonly string[],
    { label, start }: NonNullable<Pace['settings']>,
  ): Promise<boolean> => {
    const repo = repos.pathOf(address)
    // Where servers share a store, one of them polls.
    if (store.cluster && !(await store.cluster.claim(`forge ${address}`))) return true
    const found = await forges.require(repo, signal)()
    let away: Failure | null = E.isLeft(found) ? found.left : null
    const attempt = async (
      work: (forge: RepoForge) => Fallible<unknown>,
    ): Promise<string | null> => {
      const result = away ? E.left(away) : await TE.flatMap(TE.fromEither(found), work)()
      if (E.isLeft(result) && result.left.kind === 'unavailable') away = result.left
      return E.isLeft(result) && !signal.aborted ? result.left.detail : null
    }
    for (const id of ids) {
      const problem = await attempt((forge) => lookAtTask(forge, id))
      if (problem) await tasks.execute(id, { type: 'NoteForgeProblem', problem })()
    }
    const startOne = (issue: number, taskId: string): Fallible<unknown> =>
      startIssue({ repo: address, issue, taskId, start }, signal)
    const problem =
      label && (await attempt((forge) => watchLabel({ store, forge, label, start: startOne })))
    if (problem && problem !== forges.labelProblems.get(repo)) report(problem)
    if (problem) forges.labelProblems.set(repo, problem)
    else forges.labelProblems.delete(repo)
    return away?.kind !== 'unavailable'
  }

  const readSettings = (address: string): Promise<NonNullable<Pace['settings']>> =>
    pipe(
      isGitUrl(address) && !existsSync(repos.pathOf(address))
        ? repos.refresh(repos.pathOf(address), signal)
        : TE.right(undefined),
      TE.flatMap(() => readConfig(ports, repos.pathOf(address))),
      TE.match(
        () => null,
        (config) => config?.forge,
      ),
    )().then((forge) => ({
      atMs: Date.now(),
      label: forge?.label ?? null,
      start: forge?.start ?? {},
      pollMs: (forge?.pollSeconds ?? USUAL_POLL_SECONDS) * 1000,
    }))

  const lookIfDue = async (address: string, ids: readonly string[], pace: Pace): Promise<void> => {
    if (!pace.settings || Date.now() - pace.settings.atMs > SETTINGS_MS)
      pace.settings = await readSettings(address)
    const waitMs = pace.settings.pollMs * Math.min(2 ** pace.failures, MOST_BACKOFF)
    if ((!pace.settings.label && ids.length === 0) || Date.now() - pace.lookedAtMs < waitMs) return
    pace.failures = (await look(address, ids, pace.settings)) ? 0 : pace.failures + 1
    pace.lookedAtMs = Date.now()
  }

  const tick = async (): Promise<void> => {
    for (const [address, ids] of await listRepos()) {
      const pace = paces.get(address) ?? {
        lookedAtMs: 0,
        failures: 0,
        isLooking: false,
        settings: null,
      }
      paces.set(address, pace)
      if (pace.isLooking) continue
      pace.isLooking = true
      const looking = lookIfDue(address, ids, pace)
        .catch(report)
        .finally(() => ((pace.isLooking = false), looks.delete(looking)))
      looks.add(looking)
    }
  }

  await repeatUntilAborted(TICK_MS, signal, () => tick().catch(report))
  await Promise.all(looks)
}
