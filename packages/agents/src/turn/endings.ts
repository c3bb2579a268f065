// How a turn ends, and how much of its output and its error is kept.
import { describeFailure, type Outcome } from '@baton/process'
import { byteLength, limits, mebibytes, takeBytes } from '@baton/shared/internal'
import type { TurnEnding } from './turn.js'

/** A program's name for people, and the command that signs in to it. */
export interface Login {
  readonly label: string
  readonly command: string
}

/** An error that a program reported, usually one from its model server. */
export interface ProviderError {
  readonly message: string
  /** The model server's HTTP status, if the program gave it. */
  readonly status?: number | null
  /** When the usage limit ends, in seconds since 1970. */
  readonly resetsAt?: number | null
}

export const finished = (unsaid = ''): TurnEnding => ({ type: 'finished', unsaid: unsaid || null })

export const failed = (error: string): TurnEnding => ({ type: 'failed', error })

/** For a program whose exit is the end of its turn. */
export const endingForExit = (outcome: Outcome): TurnEnding => {
  const error = describeFailure(outcome)
  return error === null ? finished() : failed(error)
}

/** For a program that exited without saying that its turn was over. */
export const describeEarlyExit = (label: string, outcome: Outcome): string =>
  describeFailure(outcome) ?? `${label} exited before it finished the turn.`

const BAD_LOGIN =
  /\b(unauthori[sz]ed|unauthenticated|authentication (failed|required|error)|not logged in|run \/login)\b|(invalid|incorrect|missing).{0,12}api.?key|api.?key.{0,12}(not valid|invalid|missing)/i
const USAGE_LIMIT =
  /\b((rate|usage|session|weekly) limit|too many requests|resource.?exhausted|hit your limit|exceeded your (current )?quota|(?<!disk )quota exceeded)/i
/** Waiting does not help with these, whatever their message says about limits. */
const PERMANENT_STATUSES: readonly unknown[] = [400, 401, 404]

/** A usage limit pauses the task. Any other error fails it, and a bad login says how to sign in. */
export const endingForError = (login: Login, error: ProviderError): TurnEnding => {
  const { message, status, resetsAt } = error
  if (status === 429 || (!PERMANENT_STATUSES.includes(status) && USAGE_LIMIT.test(message))) {
    const retryAt = resetsAt ? new Date(resetsAt * 1000).toISOString() : null
    return { type: 'quota', error: `${login.label} has reached a limit: ${message}`, retryAt }
  }
  const advice = `Run \`${login.command}\` in a terminal, then try again.`
  if (status !== 401 && !BAD_LOGIN.test(message)) return failed(`${login.label} failed: ${message}`)
  return failed(`${login.label} is not signed in. ${advice} It said: ${message}`)
}

export const LONG_WAIT_MS = 20_000
const MAX_LOGIN_ATTEMPTS = 2
const MAX_LIMIT_ATTEMPTS = 4

/**
 * Whether to stop a program that would go on retrying for minutes. One retry is enough to refresh
 * a login. Baton waits out a long usage limit itself, because that needs no running process.
 */
export const shouldStopRetrying = (status: number | null, attempts: number, waitMs = 0): boolean =>
  (status === 401 && attempts >= MAX_LOGIN_ATTEMPTS) ||
  (status === 429 && (attempts >= MAX_LIMIT_ATTEMPTS || waitMs > LONG_WAIT_MS))

export const ERROR_CHARS = 4000

const CUT_MARK = `\n[Baton cut this output at ${mebibytes(limits.outputBytes)}. The activity has all of it.]`

export const clipOutput = (output: string): string =>
  byteLength(output) <= limits.outputBytes
    ? output
    : takeBytes(output, limits.outputBytes - CUT_MARK.length) + CUT_MARK
