import { messageOf } from '@baton/shared/internal'

/** Data goes to standard output. */
export const print = (text: string): void => void process.stdout.write(`${text}\n`)

/** Progress and faults go to standard error. */
export const tell = (text: string): void => void process.stderr.write(`${text}\n`)

export const report = (error: unknown): void => tell(`baton: ${messageOf(error)}`)

export const exitCodes = { done: 0, failed: 1, usage: 2, needsUser: 3 } as const

export const fail = (message: string): number => {
  report(message)
  return exitCodes.failed
}
