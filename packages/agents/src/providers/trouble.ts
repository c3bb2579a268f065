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
  /\b(unauthori[sz]ed|unauthenticated|authentication (failed|required|error)|not logged in|run \/login)\b|(invalid|incorrect|missing).{0,12}api.?key|api.?key.{0,12}(not valid|invalid|missing)/i
const limited =
  /\b((rate|usage|session|weekly) limit|too many requests|resource.?exhausted|hit your limit|exceeded your (current )?quota|(?<!disk )quota exceeded)/i
/** Waiting would not mend these. */
const lastingStatuses: readonly unknown[] = [400, 401, 404]

/** Tells a limit, which is a pause, from a bad login and other failures. */
export const endingFor = (login: Login, { message, status, resetsAt }: Trouble): TurnEnding => {
  if (status === 429 || (!lastingStatuses.includes(status) && limited.test(message))) {
    const retryAt = resetsAt ? new Date(resetsAt * 1000).toISOString() : null
    return { type: 'quota', error: `${login.label} has reached a limit: ${message}`, retryAt }
  }
  const error =
    status === 401 || badLogin.test(message)
      ? `${login.label} is not signed in. Run \`${login.command}\` in a terminal, then try ` +
        `again. It said: ${message}`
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
