import { withoutNewline, type Program } from '@baton/process'
import { jsonOrNull, match, nullable, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { describeEarlyExit, type ProviderError } from '../../turn/endings.js'

const METHOD_NOT_FOUND = -32601

const Message = struct({
  id: nullable(t.union([t.number, t.string])),
  method: nullable(t.string),
  params: t.unknown,
  result: t.unknown,
  error: nullable(struct({ message: t.string })),
})

/** A request or a notification from the program. */
export interface Call {
  readonly method: string
  readonly params: unknown
  readonly raw: string
}

interface Handlers {
  readonly onNotification: (call: Call) => void
  /** Gives the result, or null for a method that Baton does not know. */
  readonly onRequest: (call: Call) => Promise<object | null>
  readonly onOtherLine: (line: string) => void
}

export type Reply<A = unknown> = E.Either<ProviderError, A>

export interface Connection {
  readonly request: (method: string, params: object) => Promise<Reply>
  readonly notify: (method: string) => void
  /** Resolves once the program has ended, to a sentence that says how. */
  readonly closed: Promise<string>
}

/** Codex's form of JSON-RPC: one message a line, without the standard's `jsonrpc` field. */
export const connect = (program: Program, handlers: Handlers): Connection => {
  const pending = new Map<unknown, (reply: Reply) => void>()
  const send = (message: object): void => program.write(`${JSON.stringify(message)}\n`)
  let lastId = 0

  const onLine = (raw: string): void => {
    const message = match(Message, jsonOrNull(raw))
    if (!message || (message.id ?? message.method) === null) return handlers.onOtherLine(raw)
    const { id, method, params, result, error } = message
    if (method === null) return pending.get(id)?.(error ? E.left(error) : E.right(result))
    if (id === null) return handlers.onNotification({ method, params, raw })
    const notFound = { code: METHOD_NOT_FOUND, message: `Baton does not handle ${method}.` }
    void handlers
      .onRequest({ method, params, raw })
      .then((answer) => send(answer ? { id, result: answer } : { id, error: notFound }))
  }

  const closed = program
    .read((line) => onLine(withoutNewline(line)))
    .then((outcome) => describeEarlyExit('It', outcome), String)

  const request = (method: string, params: object): Promise<Reply> => {
    const id = ++lastId
    const reply = new Promise<Reply>((resolve) => pending.set(id, resolve))
    send({ id, method, params })
    return Promise.race([reply, closed.then((message) => E.left({ message }))])
  }

  return { request, notify: (method) => send({ method }), closed }
}
