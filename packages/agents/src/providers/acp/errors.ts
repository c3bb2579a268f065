import type { RequestError } from '@agentclientprotocol/sdk'
import { match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { ProviderError } from '../../turn/endings.js'

const AUTH_REQUIRED = -32000

/** Some programs use the code for other errors too, so this also reads the message. */
export const isAuthRequired = ({ code, message }: RequestError): boolean =>
  code === AUTH_REQUIRED && /authenticat/i.test(message)

/** A positive code is the model server's HTTP status. */
export const errorOf = (error: RequestError, recordedStatus?: number | null): ProviderError => {
  const details = match(struct({ details: t.string }), error.data)?.details
  const status = error.code === AUTH_REQUIRED ? 401 : error.code > 0 ? error.code : recordedStatus
  return { message: [error.message, details].filter(Boolean).join(': '), status }
}
