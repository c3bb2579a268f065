// A program that serves one piece of work after another, and stays running in between.
import { onAbort } from './on-abort.js'
import type { Outcome } from './outcome.js'
import type { Program } from './program.js'
import type { OnLine } from './read-lines.js'
import type { OpenScope, ProcessScope, ScopeHooks } from './scope.js'

/** The program as one piece of work has it. */
export interface Loan {
  readonly program: Program
  /** Call it before the program does any work. What it has started by then is part of it. */
  readonly noteReady: () => void
  /**
   * Ends `read` as if the program had exited well, and leaves it running. It gives false and does
   * nothing if the work has left a process behind, since only the program's end would end that.
   */
  readonly release: () => boolean
  readonly hasHeardAnything: () => boolean
}

export interface ReusableScope extends ProcessScope {
  /** Lends the scope's one program. Call it again only after a `release`. */
  readonly lend: (program: Program, borrower: ScopeHooks) => Loan
  /** Resolves if the program exits, or writes anything while nobody has it. */
  readonly spoiled: Promise<void>
  readonly close: () => Promise<void>
}

export const makeReusable = ({ serve, processes, close }: OpenScope): ReusableScope => {
  const stop = new AbortController()
  let borrower: ScopeHooks | null = null
  let onLine: OnLine | null = null
  let reading: Promise<Outcome> | null = null
  let ownProcesses: ReadonlySet<string> | null = null
  let spoil = (): void => undefined
  const spoiled = new Promise<void>((resolve) => (spoil = resolve))

  const scope = serve({
    signal: stop.signal,
    onData: () => borrower?.onData?.(),
    waitForCapacity: async () => borrower?.waitForCapacity?.(),
    mayReach: async (host) => borrower?.mayReach?.(host) ?? false,
  })

  const lend: ReusableScope['lend'] = (program, next) => {
    borrower = next
    const stopListening = onAbort(next.signal, () => stop.abort())
    let hasHeard = false
    let endRead = (): void => undefined
    const read: Program['read'] = (listener) => {
      onLine = (line) => ((hasHeard = true), listener(line))
      reading ??= program.read((line) => (onLine ?? spoil)(line)).finally(spoil)
      const released = new Promise<Outcome>((resolve) => {
        endRead = () => resolve({ program: '', exit: { type: 'exited', code: 0 }, stderrTail: '' })
      })
      return Promise.race([reading, released]).finally(stopListening)
    }
    return {
      program: { ...program, read },
      noteReady: () => void (ownProcesses ??= new Set(processes())),
      release: () => {
        if (stop.signal.aborted || !processes().every((it) => ownProcesses?.has(it))) return false
        ;[borrower, onLine] = [null, null]
        endRead()
        return true
      },
      hasHeardAnything: () => hasHeard,
    }
  }

  return { ...scope, lend, spoiled, close }
}
