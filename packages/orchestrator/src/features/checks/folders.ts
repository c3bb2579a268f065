// The folders in which commands run on snapshots. Each serves one run at a time, and is kept for the next.
import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import {
  clonePath,
  copyIgnoredFiles,
  noteSetup,
  removeRunFolder,
  resetRunFolder,
  setupFingerprint,
} from '@baton/git'
import type { Worktree } from '@baton/git'
import { commandText } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  cancelled,
  catchRejection,
  fromPromise,
  skip,
  type Fallible,
} from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { FolderRequest, SnapshotRunner } from '../../ports/snapshot-runner.js'
import { createSlots } from '../handoffs/slots.js'
import { withLocalSandbox, type AccessPorts } from '../permissions/access.js'
import { requireBranchConfig, type Config } from '../repositories/config.js'
import type { CommandOptions } from '../worktrees/run-command.js'
import { runSetup } from '../worktrees/setup.js'

export type FolderPorts = AccessPorts & Ports<'server' | 'activity'>

/** Runs `work` with options whose signal also aborts at the repository's time limit. */
const withinTimeLimit =
  <A>(
    ports: FolderPorts,
    { task, signal: asked, emit }: FolderRequest,
    { worktree, config, what }: { worktree: Worktree; config: Config; what: string },
    work: (options: CommandOptions) => Fallible<A>,
  ): Fallible<A> =>
  async () => {
    const limit = AbortSignal.timeout(config.checkSeconds * 1000)
    const signal = AbortSignal.any([asked, limit])
    const result = await work({
      machine: ports.machine,
      signal,
      emit,
      waitForCapacity: ports.activity.waitForCapacity,
      withSandbox: (use) =>
        withLocalSandbox(ports, { taskId: task.id, worktree, signal, emit }, use),
    })()
    if (asked.aborted) return E.left(cancelled)
    const detail = `${what} was stopped at the limit of ${config.checkSeconds} s, which "checkSeconds" sets.`
    return limit.aborted ? E.left({ kind: 'unusable', detail }) : result
  }

export const configFor = (
  ports: FolderPorts,
  { task, branch, signal }: FolderRequest,
): Fallible<Config> => requireBranchConfig(ports, task.repoPath, branch, signal)

export const fingerprintFor = (
  { task, commit, signal }: FolderRequest,
  { setup, setupInputs, copy }: Config,
): Fallible<string> =>
  setupFingerprint(
    task.repoPath,
    { commit, copy, setup: commandText(setup ?? ''), paths: setupInputs },
    signal,
  )

const prepare = (
  ports: FolderPorts,
  request: FolderRequest,
  worktree: Worktree,
): Fallible<Config> => {
  const { signal } = request
  const setUp = (config: Config, fingerprint: string): Fallible<unknown> => {
    const { copy, setup } = config
    return pipe(
      copy,
      TE.traverseSeqArray((pattern) => copyIgnoredFiles(worktree, pattern, signal)),
      TE.flatMap(() =>
        setup
          ? withinTimeLimit(ports, request, { worktree, config, what: 'The setup' }, (options) =>
              runSetup(worktree.path, setup, options),
            )
          : skip,
      ),
      TE.flatMap(() => noteSetup(worktree, fingerprint, signal)),
    )
  }
  return pipe(
    configFor(ports, request),
    TE.bindTo('config'),
    TE.bind('fingerprint', ({ config }) => fingerprintFor(request, config)),
    TE.bindW('isSetUp', ({ fingerprint }) => resetRunFolder(worktree, fingerprint, signal)),
    TE.tap(({ config, fingerprint, isSetUp }) => (isSetUp ? skip : setUp(config, fingerprint))),
    TE.map(({ config }) => config),
  )
}

interface RunFolders extends Pick<SnapshotRunner, 'clean'> {
  readonly inFolder: <A>(
    request: FolderRequest,
    what: string,
    use: (folder: Worktree, options: CommandOptions) => Fallible<A>,
  ) => Fallible<A>
}

export const runFolders = (ports: FolderPorts): RunFolders => {
  const { dataDir, maxAgents, stopping } = ports.server
  const root = join(dataDir, 'checks')
  const newSlot = createSlots(maxAgents)
  const inUse = new Set<string>()

  /** What a sandbox has left in a folder must never run outside one, so the two kinds share none. */
  const freePath = (task: FolderRequest['task'], number = 1): string => {
    const name = basename(clonePath(dataDir, task.repoPath))
    const path = join(root, `${name}-${task.sandbox ? 'confined-' : ''}${number}`)
    return inUse.has(path) ? freePath(task, number + 1) : path
  }

  const using =
    <A>(path: string, work: Fallible<A>): Fallible<A> =>
    () => {
      inUse.add(path)
      return catchRejection(work)().finally(() => inUse.delete(path))
    }

  return {
    inFolder: (request, what, use) => async () => {
      const { task, commit, signal, isUrgent } = request
      const slot = newSlot(signal)
      if (!(await slot.take(isUrgent ? 'first' : 'last'))) return E.left(cancelled)
      const path = freePath(task)
      const folder = {
        repo: task.repoPath,
        path,
        branch: null,
        base: commit,
        snapshot: null,
        refFolder: 'checks',
        isSandboxed: task.sandbox,
      }
      const work = TE.flatMap(prepare(ports, request, folder), (config) =>
        withinTimeLimit(ports, request, { worktree: folder, config, what }, (options) =>
          use(folder, options),
        ),
      )
      return using(path, work)().finally(slot.free)
    },

    clean: (dryRun) => {
      const remove =
        (path: string): Fallible<readonly string[]> =>
        async () => {
          if (inUse.has(path)) return E.right([])
          return dryRun
            ? E.right([path])
            : TE.as(using(path, removeRunFolder(path, stopping)), [path])()
        }
      return pipe(
        fromPromise(() => readdir(root).catch((): string[] => [])),
        TE.map((names) =>
          names.filter((name) => /-\d+$/.test(name)).map((name) => join(root, name)),
        ),
        TE.flatMap(TE.traverseSeqArray(remove)),
        TE.map((removed) => removed.flat()),
      )
    },
  }
}
