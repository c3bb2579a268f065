import type { ChildProcessWithoutNullStreams as Child } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import type { Task } from 'fp-ts/lib/Task.js'
import { onAbort } from './on-abort.js'
import type { Exit, Outcome } from './outcome.js'
import { readLines, type OnLine, type OutputHooks } from './read-lines.js'

const STDERR_TAIL_CHARS = 2000
const INTERRUPT_GRACE_MS = 1500
const EXIT_GRACE_MS = 3000

export interface Program {
  readonly write: (text: string) => void
  readonly endInput: () => void
  /**
   * Calls back with each line, `\n` included, and waits if `onStdout` gives a promise. Resolves
   * once the program and all that it started have ended. Call it once.
   */
  readonly read: (onStdout: OnLine, onStderr?: OnLine) => Promise<Outcome>
  /** Sets the program's own way to be interrupted, which an abort tries before any signal. */
  readonly onInterrupt: (interrupt: () => void) => void
  /** Closes its input, gives it `graceMs` to exit, then ends it and all that it started. */
  readonly close: (graceMs?: number) => Promise<void>
}

export interface ProgramHooks extends OutputHooks {
  /** Aborting ends the program and all that it started. */
  readonly signal: AbortSignal
}

/** `endTree` ends the child and all that it started. */
export const controlProgram = (
  program: string,
  child: Child,
  endTree: Task<void>,
  hooks: ProgramHooks,
): Program => {
  // Without a listener Node discards unread output when the program exits.
  for (const pipe of [child.stdout, child.stderr]) pipe.on('readable', () => undefined)
  // A program is free to exit without reading its input.
  child.stdin.on('error', () => undefined)

  const exited = new Promise<Exit>((resolve) =>
    child.once('exit', (code, signal) =>
      resolve(signal ? { type: 'killed', signal } : { type: 'exited', code: code ?? 0 }),
    ),
  )
  let ending: Promise<void> | null = null
  const endAll = (): Promise<void> =>
    // If the process table is unreadable, the program itself can still be ended.
    (ending ??= endTree().catch(() => void child.kill('SIGKILL')))
  const endAllAfter = async (graceMs: number): Promise<void> => {
    await Promise.race([exited, sleep(graceMs, null, { ref: false })])
    await endAll()
  }
  const allEnded = exited.then(endAll)

  let interrupt: (() => void) | null = null
  const stopListening = onAbort(hooks.signal, () => {
    interrupt?.()
    void endAllAfter(interrupt ? INTERRUPT_GRACE_MS : 0)
  })

  return {
    write: (text) => void child.stdin.write(text),
    endInput: () => void child.stdin.end(),
    read: async (onStdout, onStderr) => {
      let tail = ''
      await Promise.all([
        readLines(child.stdout, allEnded, hooks, onStdout),
        readLines(child.stderr, allEnded, hooks, (line) => {
          tail = (tail + line).slice(-STDERR_TAIL_CHARS)
          onStderr?.(line)
        }),
        allEnded,
      ])
      const stderrTail = stripVTControlCharacters(tail).trim()
      return { program, exit: await exited, stderrTail }
    },
    onInterrupt: (action) => void (interrupt = action),
    close: async (graceMs = EXIT_GRACE_MS) => {
      child.stdin.end()
      await endAllAfter(graceMs)
      stopListening()
    },
  }
}
