import type { ServerResponse } from 'node:http'
import { decode } from '@baton/shared'
import { messageOf, parseJson } from '@baton/shared/internal'
import express from 'express'
import type { Request, RequestHandler } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import type * as t from 'io-ts'
import { findShapeProblem } from './json-shape.js'

export const readBody = (limit: number): RequestHandler => express.raw({ type: () => true, limit })

export const bytesOf = ({ body }: Request): Buffer =>
  Buffer.isBuffer(body) ? body : Buffer.alloc(0)

/** A byte-order mark is dropped, and an empty body counts as `{}`. */
export const decodeBody = <A>(
  codec: t.Decoder<unknown, A>,
  request: Request,
): E.Either<string, A> => {
  const problem = findShapeProblem(bytesOf(request))
  if (problem) return E.left(`The body was not read, because ${problem}.`)
  return pipe(
    E.tryCatch(() => new TextDecoder('utf-8', { fatal: true }).decode(bytesOf(request)), messageOf),
    E.flatMap((text) => parseJson(text.trim() || '{}')),
    E.mapLeft((cause) => `The body is not valid JSON: ${cause}`),
    E.flatMap((json) => decode(codec, json, 'the body')),
  )
}

/** Aborts when the response is closed: it has been sent, the client has gone, or the server stops. */
export const signalOf = (response: ServerResponse): AbortSignal => {
  const closed = new AbortController()
  response.once('close', () => closed.abort())
  return closed.signal
}
