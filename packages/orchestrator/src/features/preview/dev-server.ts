// Runs a repository's dev command in one task's worktree, from its start to its end.
import type { TurnHost } from '@baton/agents'
import { describeExit, describeStartFailure, findFreePort, withProcessScope } from '@baton/process'
import type { Program, Sandbox } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, catchRejection, fromPromise } from '../../engine/failure.js'
import type { Failure, Fallible } from '../../engine/failure.js'
import { pause, within } from '../../engine/waiting.js'
import { withLocalSandbox } from '../permissions/access.js'
import { argvOf } from '../repositories/config.js'
import type { WorktreePorts } from '../worktrees/prepare.js'
import { visitSetUp } from '../worktrees/visit.js'
import { openFront } from './front.js'
import type { Log } from './log.js'
import { waitForAnswer } from './probe.js'
import type { PreviewSettings } from './settings.js'

const GOT_SANDBOX = 'It ran outside the sandbox that the task now has. Start it again.'
/** After each chunk of output, so that a command that prints without end leaves time for other work. */
const READ_PAUSE_MS = 5

export interface DevRun {
  readonly taskId: string
  readonly settings: PreviewSettings
  readonly stay: AbortController
  readonly log: Log
  readonly onRunning: (url: string) => void
  readonly onUse: () => void
}

const unusable = (detail: string): Failure => ({ kind: 'unusable', detail })

/** Serves for as long as the program runs, and gives why that is over. */
const serve = async (program: Program, port: number, run: DevRun): Promise<Failure> => {
  const { settings, log, onRunning, onUse } = run
  const over = new AbortController()
  const ended = program.read(log.add, log.add).finally(() => over.abort())
  const target = await within(settings.startSeconds * 1000, waitForAnswer(port, over.signal))
  if (!target && !over.signal.aborted) {
    await program.close(0).then(() => ended)
    return unusable(
      `The dev command did not answer on port ${port} within ${settings.startSeconds} s. It must serve HTTP on the port that PORT names.`,
    )
  }
  const front = target ? await openFront(target, onUse) : null
  if (front) onRunning(front.url)
  const { exit } = await ended.finally(front?.close)
  return unusable(`The dev command ${describeExit(exit)}.`)
}

const launch = async (
  { machine }: WorktreePorts,
  run: DevRun,
  cwd: string,
  tasksSandbox: Sandbox | null,
): Promise<Failure> => {
  const { signal } = run.stay
  const port = await findFreePort()
  const options = {
    cwd,
    signal,
    env: machine.env,
    recordsFolder: machine.turnsFolder,
    sandbox: tasksSandbox && { ...tasksSandbox, servedPorts: [port] },
    waitForCapacity: async () => void (await pause(READ_PAUSE_MS, signal)),
  }
  return withProcessScope(options, async (scope) => {
    if (signal.aborted) return cancelled
    const variables = { PORT: String(port), HOST: '127.0.0.1', BROWSER: 'none' }
    const launched = await scope.launch(argvOf(run.settings.dev), variables)
    return E.isLeft(launched)
      ? unusable(describeStartFailure(launched.left))
      : serve(launched.right, port, run)
  })
}

/** Gives why it is over, once all that it started has ended. Aborting `run.stay` ends it. */
export const runDevServer = (ports: WorktreePorts, run: DevRun): Promise<Failure> => {
  const { taskId, stay } = run
  const { signal } = stay
  const emit: TurnHost['emit'] = (event) => {
    run.log.add(`${event.content}\n`)
    ports.activity.add({ ...event, taskId })
  }
  const stopAtSandbox: Fallible<void> = pipe(
    ports.tasks.waitUntil(taskId, ({ sandbox }) => sandbox, signal),
    TE.map(() => stay.abort(GOT_SANDBOX)),
  )
  return pipe(
    visitSetUp(ports, taskId, signal),
    TE.flatMap(({ worktree, cwd }) => {
      if (!worktree.isSandboxed) void stopAtSandbox()
      return withLocalSandbox(ports, { taskId, worktree, signal, emit }, (sandbox) =>
        fromPromise(() => launch(ports, run, cwd, sandbox)),
      )
    }),
    catchRejection,
    TE.toUnion,
  )()
}
