import { STATUS_CODES } from 'node:http'
import { statusCodes } from '@baton/domain'
import { match, mebibytes, messageOf } from '@baton/shared/internal'
import type { ErrorRequestHandler, Response } from 'express'
import * as t from 'io-ts'
import { isFault, toFailure, type Failure } from '../engine/failure.js'

type Report = (error: unknown) => void

/** An RFC 9457 problem document. */
export const problemOf = (status: number, detail: string): object => ({
  type: 'about:blank',
  title: STATUS_CODES[status],
  status,
  detail,
})

export const sendProblem = (
  response: Response,
  status: number,
  detail: string,
  more = {},
): void => {
  const problem = { ...problemOf(status, detail), ...more }
  response.status(status).type('application/problem+json').json(problem)
}

const explain = ({ kind, detail }: Failure): string => {
  if (kind === 'failed') return `Baton could not do that: ${detail}`
  return kind === 'disk_full'
    ? `Baton could not write to its disk, which may be full (${detail}). Free some space, and try again.`
    : detail
}

/** A fault is also reported to the person who runs the server. */
export const sendFailure = (response: Response, failure: Failure, report: Report): void => {
  const { kind, detail, reason, files, branch } = failure
  // What stops git in the user's repository is theirs to mend, and no fault of the server.
  if (kind === 'failed' && reason) return sendProblem(response, 409, detail, { reason })
  if (isFault(failure)) report(failure.cause ?? detail)
  sendProblem(response, statusCodes[kind], explain(failure), { reason, files, branch })
}

/** What express throws for a request that it cannot read. Its `status` may be inherited. */
const UnreadableRequest = t.type({ status: t.number, limit: t.union([t.number, t.undefined]) })

export const answerErrors =
  (report: Report): ErrorRequestHandler =>
  (error: unknown, _request, response, next) => {
    if (response.headersSent) return next(error)
    const { status = 500, limit } = match(UnreadableRequest, error) ?? {}
    if (status === 413 && limit)
      return sendProblem(response, 413, `The body is larger than the limit of ${mebibytes(limit)}.`)
    if (status < 500) sendProblem(response, status, messageOf(error))
    else sendFailure(response, toFailure(error), report)
  }
