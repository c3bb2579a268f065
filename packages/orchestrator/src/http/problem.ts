import { STATUS_CODES } from 'node:http'
import { match, mebibytes, messageOf } from '@baton/shared/internal'
import { isDiskFull } from '@baton/store'
import type { ErrorRequestHandler, Response } from 'express'
import * as t from 'io-ts'
import type { Refusal } from '../core/command.js'

const statusCodes: Readonly<Record<Refusal['kind'], number>> = {
  malformed: 400,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unusable: 422,
  unavailable: 503,
}

/** Answers with an RFC 9457 problem document. */
export const sendProblem = (
  response: Response,
  status: number,
  detail: string,
  more: object = {},
): void =>
  void response
    .status(status)
    .type('application/problem+json')
    .json({ type: 'about:blank', title: STATUS_CODES[status], status, detail, ...more })

export const sendRefusal = (response: Response, { kind, detail, ...more }: Refusal): void =>
  sendProblem(response, statusCodes[kind], detail, more)

/** What express throws for a request that it cannot read. Its `status` may be inherited. */
const RequestFault = t.intersection([t.type({ status: t.number }), t.partial({ limit: t.number })])

export const answerErrors =
  (report: (error: unknown) => void): ErrorRequestHandler =>
  (error: unknown, _request, response, next) => {
    if (response.headersSent) return next(error)
    const fault = match(RequestFault, error)
    if (fault?.status === 413 && fault.limit)
      return sendProblem(
        response,
        413,
        `The body is larger than the limit of ${mebibytes(fault.limit)}.`,
      )
    if (fault && fault.status < 500) return sendProblem(response, fault.status, messageOf(error))
    report(error)
    if (isDiskFull(error))
      return sendProblem(
        response,
        507,
        `Baton could not write to its disk, which may be full (${messageOf(error)}). Free some space, and try again.`,
      )
    sendProblem(response, 500, `Baton could not do that: ${messageOf(error)}`)
  }
