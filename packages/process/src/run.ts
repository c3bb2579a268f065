// Runs a command to its end, and collects what it wrote.
import { spawn, type ChildProcessWithoutNullStreams as Child } from 'node:child_process'
import { setImmediate as nextLoop } from 'node:timers/promises'
import * as E from 'fp-ts/lib/Either.js'
import type * as TE from 'fp-ts/lib/TaskEither.js'
import type { Environment } from './environment.js'
import { onAbort } from './on-abort.js'
import { sendSignal } from './process-tree.js'

/** How long a command has after SIGTERM to remove its lock files, before SIGKILL. */
const KILL_AFTER_MS = 1000

export interface Command {
  readonly argv: readonly [program: string, ...args: string[]]
  readonly cwd: string
  /** The command's whole environment. Nothing is inherited. */
  readonly env: Environment
  readonly input?: string | Uint8Array
  /** Receives standard output as it comes, and the result's `stdout` stays empty. */
  readonly onOutput?: (chunk: Buffer) => void
  readonly timeLimitMs: number
}

export interface CommandResult {
  /** Null when a signal from elsewhere ended the command. */
  readonly code: number | null
  readonly stdout: string
  readonly stderr: string
}

type RunError =
  | { readonly type: 'not_started'; readonly cause: Error }
  | { readonly type: 'timed_out'; readonly stderr: string }
  | { readonly type: 'cancelled' }

type Ran = E.Either<RunError, CommandResult>

let lastStart: Promise<unknown> = Promise.resolve()

/** Starting a process blocks this one for some milliseconds, so the event loop runs between any two starts. */
const waitToStart = (): Promise<unknown> => (lastStart = lastStart.then(() => nextLoop()))

/** Ends the whole process group, since what hangs is often a program that the command started. */
const terminate = (child: Child): void => {
  const kill = (): void => {
    clearTimeout(timer)
    if (child.pid) sendSignal(-child.pid, 'SIGKILL')
    // A program that left the group may still hold the pipes open.
    for (const pipe of child.stdio) pipe?.destroy()
  }
  const timer = setTimeout(kill, KILL_AFTER_MS)
  child.once('close', kill)
  if (child.pid) sendSignal(-child.pid, 'SIGTERM')
}

const waitForEnd = async (child: Child, command: Command, signal: AbortSignal): Promise<Ran> => {
  const { input, onOutput, timeLimitMs } = command
  const output = { stdout: '', stderr: '' }
  child.stdin.on('error', () => undefined).end(input)
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text))
  if (onOutput) child.stdout.on('data', onOutput)
  else child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text))

  let timedOut = false
  const timer = setTimeout(() => {
    timedOut = true
    terminate(child)
  }, timeLimitMs)
  const stopListening = onAbort(signal, () => terminate(child))
  const code = await new Promise<number | null>((resolve) => child.once('close', resolve))
  clearTimeout(timer)
  stopListening()

  if (signal.aborted) return E.left({ type: 'cancelled' })
  if (timedOut) return E.left({ type: 'timed_out', stderr: output.stderr })
  return E.right({ code, ...output })
}

const start = ({ argv: [program, ...args], cwd, env }: Command): Promise<Child> =>
  new Promise((resolve, reject) => {
    // In a group of its own, the command is not cut off halfway by a Ctrl-C meant for this process.
    const child = spawn(program, args, { cwd, env, detached: true })
    child.once('spawn', () => resolve(child)).on('error', reject)
  })

/**
 * Any exit code is a `Right`. An abort or the time limit ends the command and all that it started,
 * with SIGTERM and at most a second later SIGKILL, and the `Left` comes once the command has ended.
 */
export const runCommand =
  (command: Command, signal: AbortSignal): TE.TaskEither<RunError, CommandResult> =>
  async () => {
    await waitToStart()
    if (signal.aborted) return E.left({ type: 'cancelled' })
    return start(command).then(
      (child) => waitForEnd(child, command, signal),
      (cause: unknown) => E.left({ type: 'not_started', cause: E.toError(cause) }),
    )
  }
