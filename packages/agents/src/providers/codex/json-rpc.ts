import { withoutNewline, type Program } from '@baton/process'
import { jsonOrNull, match, nullable, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { describeEarlyExit, type ProviderError } from '../../turn/endings.js'

const METHOD_NOT_FOUND = -32601

const Id = t.union([t.number, t.string])
const Message = struct({
  id: nullable(Id),
  method: nullable(t.string),
  params: t.unknown,
  result: t.unknown,
  error: nullable(struct({ message: t.string })),
})
const Resolved = struct({
  method: t.literal('serverRequest/resolved'),
  params: struct({ requestId: Id }),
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
  readonly onRequest: (call: Call, withdrawn: AbortSignal) => Promise<object | null>
  readonly onOtherLine: (line: string) => void
}

export type Reply<A = unknown> = Promise<E.Either<ProviderError, A>>

export interface Connection {
  /** Sends a request, and decodes its result. */
  readonly request: <A>(method: string, params: object, result: t.Decoder<unknown, A>) => Reply<A>
  readonly notify: (method: string) => void
  /** Gives `handlers` the notifications and lines so far, and all that follows. */
  readonly listen: (handlers: Handlers) => void
  /** Resolves once the program has ended, to a sentence that says how. */
  readonly closed: Promise<string>
}

/** Codex's form of JSON-RPC: one message a line, without the standard's `jsonrpc` field. */
export const connect = (program: Program): Connection => {
  const ownRequests = new Map<unknown, (reply: Awaited<Reply>) => void>()
  const openRequests = new Map<unknown, AbortController>()
  const send = (message: object): void => program.write(`${JSON.stringify(message)}\n`)
  const backlog: (() => void)[] = []
  let lastId = 0
  let handlers: Handlers = {
    onNotification: (call) => void backlog.push(() => handlers.onNotification(call)),
    onOtherLine: (line) => void backlog.push(() => handlers.onOtherLine(line)),
    onRequest: async () => null,
  }

  const answer = async (id: string | number, call: Call): Promise<void> => {
    const withdrawal = new AbortController()
    openRequests.set(id, withdrawal)
    const result = await handlers.onRequest(call, withdrawal.signal)
    openRequests.delete(id)
    const error = { code: METHOD_NOT_FOUND, message: `Baton does not handle ${call.method}.` }
    if (!withdrawal.signal.aborted) send(result ? { id, result } : { id, error })
  }

  const onLine = (raw: string): void => {
    const message = match(Message, jsonOrNull(raw))
    if (!message || (message.id ?? message.method) === null) return handlers.onOtherLine(raw)
    const { id, method, params, result, error } = message
    if (method === null) return ownRequests.get(id)?.(error ? E.left(error) : E.right(result))
    if (id !== null) return void answer(id, { method, params, raw })
    const resolved = match(Resolved, message)
    if (resolved) return openRequests.get(resolved.params.requestId)?.abort()
    handlers.onNotification({ method, params, raw })
  }

  const closed = program
    .read((line) => onLine(withoutNewline(line)))
    .then((outcome) => describeEarlyExit('It', outcome), String)
    .finally(() => openRequests.forEach((it) => it.abort()))

  const request: Connection['request'] = async (method, params, result) => {
    const id = ++lastId
    const reply: Reply = new Promise((resolve) => ownRequests.set(id, resolve))
    send({ id, method, params })
    const unreadable = { message: `Baton cannot read its reply to ${method}.` }
    return E.flatMap(
      await Promise.race([reply, closed.then((message) => E.left({ message }))]),
      (value) => E.mapLeft(() => unreadable)(result.decode(value)),
    )
  }

  const listen = (given: Handlers): void => {
    handlers = given
    for (const deliver of backlog.splice(0)) deliver()
  }

  return { request, notify: (method) => send({ method }), listen, closed }
}
