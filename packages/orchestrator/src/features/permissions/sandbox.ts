// Gives a piece of a task's work its sandbox, on a server or on a worker.
import { homedir } from 'node:os'
import { dirname, isAbsolute, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { writableFolder, type Machine, type TaskSandbox, type TurnHost } from '@baton/agents'
import { collectFromSandbox, shareWithSandbox, type Worktree } from '@baton/git'
import { keyedQueue, withGracePeriod, type Mount } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import type { SandboxSettings } from '../repositories/config.js'

const REGISTRIES = [
  ...['*.npmjs.org', '*.yarnpkg.com', 'jsr.io', '*.jsr.io', 'pypi.org', '*.pythonhosted.org'],
  ...['crates.io', '*.crates.io', '*.golang.org', 'rubygems.org', '*.rubygems.org'],
  ...['*.maven.apache.org', '*.maven.org', '*.gradle.org', '*.nuget.org', '*.packagist.org'],
]

/** The user's own caches could be poisoned, so a task has its own, which last from turn to turn. */
const CACHES = [
  '.cache',
  '.npm/_cacache',
  '.cargo/registry',
  '.m2/repository',
  '.gradle/caches',
  'go/pkg/mod',
  '.local/share/pnpm/store',
]

const HOSTS_TOLD = 50
const COLLECT_MS = 8000

export interface SandboxRequest extends Pick<TurnHost, 'signal' | 'emit'> {
  readonly machine: Machine
  readonly worktree: Worktree
  readonly settings: SandboxSettings
  /** Whether one of the user's rules allows a host. It never rejects. */
  readonly isAllowedByRule: (host: string) => Promise<boolean>
}

/** Workflows and the demo's agent run from Baton's own files, which are in dist/ and in packages above it. */
const ownFiles = (): readonly Mount[] => {
  const dist = dirname(fileURLToPath(import.meta.url))
  const packagesFrom = (folder: string): readonly string[] =>
    folder === '/' ? [] : [join(folder, 'node_modules'), ...packagesFrom(dirname(folder))]
  return [dist, join(dist, '../package.json'), ...packagesFrom(dist)].map((path) => ({
    type: 'read',
    path,
  }))
}

/** Asks about one host at a time, so that a burst of requests is one use of a rule, or one notice. */
const hostGate = ({ isAllowedByRule, emit }: SandboxRequest): TaskSandbox['mayReach'] => {
  const [allowed, told, queue] = [new Set<string>(), new Set<string>(), keyedQueue()]
  return (host) =>
    queue('hosts', async () => {
      if (allowed.has(host) || (await isAllowedByRule(host))) return Boolean(allowed.add(host))
      if (told.has(host) || told.size >= HOSTS_TOLD) return false
      told.add(host)
      emit({
        type: 'progress',
        content: `The sandbox refused a connection to ${host}.`,
        metadata: { notice: true, refusedHost: host },
      })
      return false
    })
}

/** Gets the sandbox's files ready. It refuses each host that the settings lack. */
export const prepareSandbox = (
  request: Pick<SandboxRequest, 'machine' | 'worktree' | 'settings' | 'signal'>,
): Fallible<TaskSandbox> => {
  const { machine, worktree, settings, signal } = request
  const home = machine.env.HOME || homedir()
  const chosen = (type: 'read' | 'write', paths: readonly string[]): readonly Mount[] =>
    paths
      .map((path) => path.replace(/^~(?=\/|$)/, () => home))
      .map((path) => ({ type, path: isAbsolute(path) ? path : join(worktree.repo, path) }))
  return TE.flatMap(shareWithSandbox(worktree, signal), ({ mounts, stateFolder }) =>
    fromPromise(async () => ({
      mounts: [
        { type: 'hide', path: dirname(machine.turnsFolder) } as const,
        ...ownFiles(),
        ...CACHES.map((name) => writableFolder(join(home, name), join(stateFolder, name))),
        ...mounts,
        ...chosen('read', settings.readable),
        ...chosen('write', settings.writable),
      ],
      variables: settings.env,
      hosts: [...settings.hosts, ...(settings.registries ? REGISTRIES : [])],
      mayReach: () => Promise.resolve(false),
      stateFolder,
    })),
  )
}

/** `use` gets null only for a task without a sandbox. One that cannot be set up is a failure. */
export const withSandbox = <A>(
  request: SandboxRequest,
  use: (sandbox: TaskSandbox | null) => Fallible<A>,
): Fallible<A> => {
  const { worktree, signal, emit } = request
  const collect = async (): Promise<void> => {
    const collected = await withGracePeriod(signal, COLLECT_MS, (until) =>
      collectFromSandbox(worktree, until)(),
    )
    const problem = E.isRight(collected) ? collected.right : collected.left.detail
    if (problem)
      emit({
        type: 'error',
        content: `What was committed in the sandbox is not on the task's branch. The files are kept. ${problem}`,
      })
  }
  return worktree.isSandboxed
    ? pipe(
        prepareSandbox(request),
        TE.map((sandbox) => ({ ...sandbox, mayReach: hostGate(request) })),
        TE.flatMap((sandbox) => TE.bracket(TE.right(sandbox), use, () => TE.fromTask(collect))),
      )
    : use(null)
}
