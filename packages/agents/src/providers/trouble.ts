import type { TurnEnding } from '../turn.js'

/** How to sign in to a program. */
export interface Login {
  readonly label: string
  readonly command: string
}

export interface Trouble {
  readonly message: string
  /** The model server's HTTP status, where the program tells. */
  readonly status?: number | null
  /** When the limit ends, in seconds since 1970. */
  readonly resetsAt?: number | null
}

const badLogin =
  /unauthori[sz]ed|unauthenticated|authentication|not logged in|\/login|(invalid|incorrect|missing).{0,12}api.?key|api.?key.{0,12}(not valid|invalid|missing)/i
const limited =
  /(rate|usage|session|weekly).?limit|too many requests|quota|resource.?exhausted|hit your limit/i

/** Tells a limit, which is a pause, from a bad login and other failures. */
export const endingFor = (login: Login, { message, status, resetsAt }: Trouble): TurnEnding => {
  if (status === 429 || (status !== 401 && limited.test(message))) {
    const retryAt = resetsAt ? new Date(resetsAt * 1000).toISOString() : null
    return { type: 'quota', error: `${login.label} has reached a limit: ${message}`, retryAt }
  }
  const error =
    status === 401 || badLogin.test(message)
      ? `${login.label} is not signed in. Run \`${login.command}\` in a terminal, then resume ` +
        `the task. It said: ${message}`
      : `${login.label} failed: ${message}`
  return { type: 'failed', error }
}

export const LONG_WAIT_MS = 20_000
const LIMIT_REFUSALS = 4

/**
 * Whether to stop a program that would go on retrying for minutes. One retry is enough for a login
 * to be refreshed, and a limit that lasts is better waited out by Baton, which holds no process.
 */
export const givesUp = (status: number | null, refusals: number, waitMs = 0): boolean =>
  status === 401
    ? refusals >= 2
    : status === 429 && (refusals >= LIMIT_REFUSALS || waitMs > LONG_WAIT_MS)
