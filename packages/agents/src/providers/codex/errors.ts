import { match, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { endingForError, failed, type ProviderError } from '../../turn/endings.js'
import type { TurnEnding } from '../../turn/turn.js'

const login = { label: 'Codex', command: 'codex login' }

export const TurnError = struct({
  message: t.string,
  codexErrorInfo: t.unknown,
  additionalDetails: nullable(t.string),
})

const PAYMENT_REQUIRED = 402
const WithStatus = t.record(t.string, struct({ httpStatusCode: nullable(t.number) }))

const statusOf = ({ message, codexErrorInfo }: t.TypeOf<typeof TurnError>): number | null => {
  if (!t.string.is(codexErrorInfo))
    return Object.values(match(WithStatus, codexErrorInfo) ?? {})[0]?.httpStatusCode ?? null
  // Only its message tells an account with no credit (`insufficient_quota`) from a usage limit.
  if (codexErrorInfo.endsWith('SpendLimitExceeded') || message.startsWith('Quota exceeded'))
    return PAYMENT_REQUIRED
  if (codexErrorInfo === 'unauthorized') return 401
  return /^(usage|rate)LimitExceeded$/.test(codexErrorInfo) ? 429 : null
}

export const errorOf = (error: t.TypeOf<typeof TurnError>): ProviderError => ({
  message: [error.message, error.additionalDetails].filter(Boolean).join(': '),
  status: statusOf(error),
})

export const endingFor = (error: ProviderError): TurnEnding =>
  error.status === PAYMENT_REQUIRED
    ? failed(`Codex has no credit left, and waiting will not help. It said: ${error.message}`)
    : endingForError(login, error)
