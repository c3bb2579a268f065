// How Claude Code's results, retries and exit end a turn.
import { succeeded, type Outcome } from '@baton/process'
import { match } from '@baton/shared/internal'
import * as t from 'io-ts'
import { describeEarlyExit, endingForError, failed, finished } from '../../turn/endings.js'
import { LONG_WAIT_MS, shouldStopRetrying, type Login } from '../../turn/endings.js'
import type { TurnEnding } from '../../turn/turn.js'
import type { MessageOf, SystemEventOf } from './messages.js'

const login: Login = { label: 'Claude Code', command: 'claude auth login' }

/** The conversation is gone, or the place in it where a copy should end. */
const SESSION_LOST = /No conversation found|No message found with message\.uuid/

/** `resetsAt` is the end of a usage limit that the program has reported as reached. */
export const endingForResult = (
  result: MessageOf<'result'>,
  resetsAt: number | null,
): TurnEnding => {
  if (result.subtype === 'error_max_budget_usd') return { type: 'spent' }
  if (!result.is_error) return finished()
  const message = [result.result, ...result.errors].filter(Boolean).join(' ') || 'no reason given'
  if (SESSION_LOST.test(message)) return { type: 'forgot' }
  return endingForError(login, { message, status: result.api_error_status, resetsAt })
}

const causeOf = ({ error_status, error }: SystemEventOf<'api_retry'>): string =>
  [error_status, match(t.string, error)].filter(Boolean).join(' ')

export const describeRetry = (retry: SystemEventOf<'api_retry'>): string =>
  `Claude Code is retrying (${retry.attempt} of ${retry.max_retries}): ${causeOf(retry)}`

/** Null while the program should go on retrying. */
export const endingForRetry = (
  retry: SystemEventOf<'api_retry'>,
  resetsAt: number | null,
): TurnEnding | null => {
  const { attempt, error_status: status, retry_delay_ms: waitMs } = retry
  if (!shouldStopRetrying(status, attempt, waitMs)) return null
  const afterWait = waitMs > LONG_WAIT_MS ? (Date.now() + waitMs) / 1000 : null
  return endingForError(login, { message: causeOf(retry), status, resetsAt: resetsAt ?? afterWait })
}

export const endingForEarlyExit = (outcome: Outcome): TurnEnding =>
  !succeeded(outcome) && SESSION_LOST.test(outcome.stderrTail)
    ? { type: 'forgot' }
    : failed(describeEarlyExit(login.label, outcome))
