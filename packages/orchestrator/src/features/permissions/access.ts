// Whether a task may have the access that was asked for, and its sandbox on this server.
import type { TaskSandbox, TurnHost } from '@baton/agents'
import type { Worktree } from '@baton/git'
import { findSandboxProblem } from '@baton/process'
import type { AccessFields } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, skip, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { demandsSandbox, readSandboxSettings } from '../repositories/config.js'
import { listWorkers, takesTurns } from '../workers/registry.js'
import { allowHostByRule } from './apply-rules.js'
import { withSandbox } from './sandbox.js'

export type AccessPorts = Ports<'agents' | 'machine' | 'store' | 'tasks' | 'workers'>

const ALWAYS =
  'The repository\'s .baton/config.json has "always" for the sandbox, so a task cannot go without one.'

/** Where turns run on workers, a worker that is running must be able to. The server itself runs workflows. */
export const whyNoSandbox = async ({
  machine,
  store,
  workers,
}: Omit<AccessPorts, 'agents' | 'tasks'>): Promise<string | null> => {
  const own = await findSandboxProblem(machine.env)
  const unable =
    workers && (await listWorkers(store)).find((it) => takesTurns(it) && it.sandboxProblem)
  return (
    own ?? (unable ? `The worker ${unable.name} cannot run one. ${unable.sandboxProblem}` : null)
  )
}

/** Whether the task is to have a sandbox. It is refused if one is needed and cannot be had. */
export const chooseSandbox = (
  ports: AccessPorts,
  task: Pick<LocalTask, 'repoPath' | 'sandbox'>,
  asked?: boolean,
): Fallible<boolean> =>
  TE.flatMap(
    fromPromise(() => demandsSandbox(task.repoPath)),
    (always) => {
      if (always && asked === false) return fail('unusable', ALWAYS)
      if (!always && !(asked ?? task.sandbox)) return TE.right(false)
      return pipe(
        readSandboxSettings(ports, task.repoPath),
        TE.flatMap(() => fromPromise(() => whyNoSandbox(ports))),
        TE.flatMap((problem) => (problem ? fail('unusable', problem) : TE.right(true))),
      )
    },
  )

/** For work that no request begins, such as a fork's turn, in a repository that demands a sandbox. */
export const applyDemandedSandbox = (
  { tasks }: Ports<'tasks'>,
  task: LocalTask,
): Fallible<boolean> =>
  TE.flatMap(
    fromPromise(async () => !task.sandbox && demandsSandbox(task.repoPath)),
    (isDue) =>
      isDue
        ? TE.as(tasks.execute(task.id, { type: 'SetAccess', sandbox: true }), true)
        : TE.right(false),
  )

/** For a request that may begin a turn. It does nothing where the task has that access already. */
export const applyAccess = (
  ports: AccessPorts,
  task: LocalTask,
  asked: Partial<AccessFields>,
): Fallible<unknown> => {
  const { unattended = task.unattended } = asked
  return TE.flatMap(chooseSandbox(ports, task, asked.sandbox), (sandbox): Fallible<unknown> =>
    sandbox === task.sandbox && unattended === task.unattended
      ? skip
      : ports.tasks.execute(task.id, { type: 'SetAccess', sandbox, unattended }),
  )
}

/** `withSandbox`, for work that runs on this server. */
export const withLocalSandbox = <A>(
  ports: AccessPorts,
  {
    taskId,
    ...request
  }: Pick<TurnHost, 'signal' | 'emit'> & { taskId: string; worktree: Worktree },
  use: (sandbox: TaskSandbox | null) => Fallible<A>,
): Fallible<A> => {
  const isAllowedByRule = (host: string): Promise<boolean> =>
    allowHostByRule(ports, taskId, host)().then(E.getOrElse(() => false))
  if (!request.worktree.isSandboxed) return use(null)
  return pipe(
    readSandboxSettings(ports, request.worktree.repo),
    TE.flatMap((settings) =>
      withSandbox({ ...request, machine: ports.machine, settings, isAllowedByRule }, use),
    ),
  )
}
