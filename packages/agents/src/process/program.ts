import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import { messageOf } from '@baton/shared/internal'
import type { Environment, TurnHost } from '../turn.js'
import { lineSplitter } from './line-splitter.js'
import type { TurnFolder } from './turn-folder.js'

const STDERR_TAIL_CHARS = 2000
const INTERRUPT_GRACE_MS = 1500
const EXIT_GRACE_MS = 3000
/** After the exit, a pipe that a stray process holds is read until it is quiet or has given this. */
const STRAY_BYTES = 1024 * 1024
const STRAY_QUIET_MS = 100

export interface Program {
  readonly write: (text: string) => void
  readonly endInput: () => void
  /**
   * Calls back with each line of output, `\n` included, waiting for a callback that gives a promise.
   * Resolves once the program is gone.
   */
  readonly read: (
    onOutput: (line: string) => unknown,
    onError?: (line: string) => void,
  ) => Promise<void>
  /** Null after a clean exit, else how it ended, with the end of its standard error. */
  readonly failure: () => Promise<string | null>
  /** Sets the program's own way to be interrupted, which is tried before any signal. */
  readonly onInterrupt: (interrupt: () => void) => void
  /** Lets the program leave by itself for a moment, then ends it and all that it started. */
  readonly close: (graceMs?: number) => Promise<void>
}

export interface Launch {
  readonly argv: readonly string[]
  readonly cwd: string
  readonly env: Environment
  readonly folder: TurnFolder
  readonly host: Pick<TurnHost, 'signal' | 'room' | 'heard'>
}

const start = async (launch: Launch): Promise<ChildProcessWithoutNullStreams> => {
  const { argv, cwd, env, folder } = launch
  const [file = '', ...args] = argv
  try {
    // `detached` makes it the leader of a new process group.
    const child = spawn(file, args, {
      cwd,
      env: { ...env, PWD: cwd, [folder.marker]: '1' },
      detached: true,
    })
    if (child.pid === undefined) await once(child, 'spawn')
    else folder.recordLeader(child.pid)
    return child
  } catch (error) {
    const message = messageOf(error)
    const cause = message.includes('ENOENT')
      ? `it was not found. ${file.includes(' ') ? 'Give each argument as an item of its own' : 'Install it, or put it on the PATH of the Baton server'}`
      : message.includes('EACCES')
        ? 'it is not executable'
        : message
    throw new Error(`Could not start "${file}": ${cause}.`, { cause: error })
  }
}

const readLines = async (
  stream: Readable,
  gone: Promise<void>,
  host: Launch['host'],
  onLine: (line: string) => unknown,
): Promise<void> => {
  const splitter = lineSplitter()
  let bytes = 0
  let busy = false
  void gone.then(async () => {
    const limit = bytes + STRAY_BYTES
    for (let seen = -1; !stream.destroyed && bytes < limit && (busy || seen !== bytes);) {
      seen = bytes
      await sleep(STRAY_QUIET_MS, null, { ref: false })
      // Let input that arrived during a long pause of the event loop be read first.
      await new Promise(setImmediate)
    }
    stream.destroy()
  })
  try {
    for await (const chunk of stream) {
      if (!Buffer.isBuffer(chunk)) continue
      busy = true
      bytes += chunk.length
      host.heard()
      for (const line of splitter.push(chunk)) {
        const result = onLine(line)
        if (result instanceof Promise) await result
      }
      await host.room()
      busy = false
    }
  } catch (error) {
    // While not busy, this is only the stream being destroyed above.
    if (busy) throw error
  }
  for (const line of splitter.end()) await onLine(line)
}

export const launchProgram = async (launch: Launch): Promise<Program> => {
  const { argv, folder, host } = launch
  const child = await start(launch)
  // Without a listener Node discards unread output when the program exits.
  for (const stream of [child.stdout, child.stderr]) stream.on('readable', () => undefined)
  // A program is free to exit without reading its input.
  child.stdin.on('error', () => undefined)

  const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()))
  let ending: Promise<void> | null = null
  const end = (): Promise<void> =>
    // Should the process table be unreadable, the program itself can still be ended.
    (ending ??= folder.endProcesses().catch(() => void child.kill('SIGKILL')))
  const endAfter = async (graceMs: number): Promise<void> => {
    await Promise.race([exited, sleep(graceMs, null, { ref: false })])
    await end()
  }
  const gone = exited.then(end)

  let interrupt: (() => void) | null = null
  const stop = (): void => {
    interrupt?.()
    void endAfter(interrupt ? INTERRUPT_GRACE_MS : 0)
  }
  if (host.signal.aborted) stop()
  else host.signal.addEventListener('abort', stop, { once: true })

  let stderr = ''
  let reading: Promise<unknown> = gone
  return {
    write: (text) => void child.stdin.write(text),
    endInput: () => void child.stdin.end(),
    read: async (onOutput, onError) => {
      reading = Promise.all([
        readLines(child.stdout, gone, host, onOutput),
        readLines(child.stderr, gone, host, (line) => {
          stderr = (stderr + line).slice(-STDERR_TAIL_CHARS)
          onError?.(line)
        }),
        gone,
      ])
      await reading
    },
    failure: async () => {
      await reading
      if (child.exitCode === 0) return null
      const how = child.signalCode
        ? `was ended by ${child.signalCode}`
        : `exited with code ${child.exitCode}`
      const tail = stripVTControlCharacters(stderr).trim()
      return `"${argv[0]}" ${how}${tail ? `: ${tail}` : ' and wrote nothing to standard error.'}`
    },
    onInterrupt: (action) => void (interrupt = action),
    close: async (graceMs = EXIT_GRACE_MS) => {
      child.stdin.end()
      await endAfter(graceMs)
      host.signal.removeEventListener('abort', stop)
    },
  }
}
