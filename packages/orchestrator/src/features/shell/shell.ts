// Runs the user's shell in one task's worktree, from its start to its end.
import { describeFailure, describeStartFailure, withProgram, type Program } from '@baton/process'
import { decodeJson, FromShell, type ToShell } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { WebSocket } from 'ws'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import type { WorktreePorts } from '../worktrees/prepare.js'
import { visitFiles } from '../worktrees/visit.js'
import { createScreen } from './screen.js'
import { createViewers } from './viewers.js'

const MAX_COLS = 1000
const MAX_ROWS = 500

export interface Shell {
  /** Gives the socket the screen, and then all output. */
  readonly show: (socket: WebSocket) => void
  readonly send: (message: ToShell) => void
  /** Resolves when the shell and all that it started have ended. */
  readonly over: Promise<void>
}

const refusal = (detail: string): FromShell => ({ type: 'refused', detail })

/** Talks to the program that holds the terminal: a message a line, in each direction. */
const connect = (host: Program, signal: AbortSignal): Shell => {
  const viewers = createViewers()
  const pass = (message: ToShell): void => host.write(`${JSON.stringify(message)}\n`)
  const screen = createScreen((data) => pass({ type: 'input', data }))
  let exit: FromShell | null = null

  // While this waits, the host is not read, and so the shell's own writes wait.
  const receive = async (line: string): Promise<void> => {
    const message = E.getOrElseW(() => null)(decodeJson(FromShell, line, 'the line'))
    if (message?.type !== 'output') return void (exit ??= message)
    await screen.write(message.data, () => viewers.show(message.data))
    await viewers.caughtUp(signal)
  }

  const over = host.read(receive).then((outcome) => {
    const fault = describeFailure(outcome, "Baton's terminal") ?? 'The shell has ended.'
    viewers.close(signal.aborted ? refusal(String(signal.reason)) : (exit ?? refusal(fault)))
  })

  return {
    over,
    show: (socket) => viewers.add(socket, screen.picture()),
    send: (message) => {
      if (message.type === 'input') return pass(message)
      const [cols, rows] = [Math.min(message.cols, MAX_COLS), Math.min(message.rows, MAX_ROWS)]
      screen.resize(cols, rows)
      pass({ type: 'resize', cols, rows })
    },
  }
}

/** Calls `onStarted`, and goes on until the shell is over. */
const runShell = (
  ports: WorktreePorts,
  taskId: string,
  signal: AbortSignal,
  onStarted: (shell: Shell) => void,
): Fallible<void> => {
  const { env, turnsFolder: recordsFolder } = ports.machine
  const argv = [process.execPath, ports.server.shellProgram, env.SHELL || '/bin/sh']
  const use = (host: Program): Promise<void> => {
    const shell = connect(host, signal)
    onStarted(shell)
    return shell.over
  }
  return pipe(
    visitFiles(ports, taskId, signal),
    TE.flatMap(({ cwd }) =>
      fromPromise(() => withProgram({ argv, cwd, env, recordsFolder, signal }, use)),
    ),
    TE.flatMapEither(
      E.mapLeft((cause) => ({ kind: 'unusable' as const, detail: describeStartFailure(cause) })),
    ),
  )
}

/** The shell runs on after this has given it. */
export const startShell =
  (ports: WorktreePorts, taskId: string): Fallible<Shell> =>
  () =>
    new Promise((resolve) => {
      const admitted = ports.occupants.admit(taskId, async ({ signal }) => {
        const ran = await runShell(ports, taskId, signal, (shell) => resolve(E.right(shell)))()
        if (E.isLeft(ran)) resolve(ran)
      })
      if (E.isLeft(admitted)) resolve(admitted)
    })
