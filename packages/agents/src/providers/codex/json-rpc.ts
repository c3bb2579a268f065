import { match, nullable, jsonOrNull, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { describeFailure, withoutNewline } from '@baton/process'
import type { Program } from '@baton/process'

const Message = struct({
  id: nullable(t.union([t.number, t.string])),
  method: nullable(t.string),
  params: t.unknown,
  result: t.unknown,
  error: nullable(struct({ message: t.string })),
})

export interface Incoming {
  readonly method: string
  readonly params: unknown
  readonly raw: string
}

export interface Listener {
  readonly onNotification: (message: Incoming) => void
  /** Null says that the method is not known here. */
  readonly onRequest: (message: Incoming) => Promise<object | null>
  readonly onOther: (line: string) => void
}

export interface Peer {
  /** Rejects with the program's error, or with how it exited. */
  readonly request: (method: string, params: object) => Promise<unknown>
  readonly notify: (method: string) => void
  /** Resolves once the program is gone, to the reason. */
  readonly gone: Promise<string>
}

/** JSON-RPC over a program's standard input and output, one message a line. */
export const connect = (program: Program, listener: Listener): Peer => {
  const waiting = new Map<unknown, (outcome: E.Either<string, unknown>) => void>()
  const send = (message: object): void => program.write(`${JSON.stringify(message)}\n`)
  let lastId = 0

  const onLine = (raw: string): void => {
    const message = match(Message, jsonOrNull(raw))
    if (!message || (message.id === null && message.method === null)) return listener.onOther(raw)
    const { id, method, params, result, error } = message
    if (method === null) return waiting.get(id)?.(error ? E.left(error.message) : E.right(result))
    if (id === null) return listener.onNotification({ method, params, raw })
    const unknown = { error: { code: -32601, message: `Baton does not handle ${method}.` } }
    void listener
      .onRequest({ method, params, raw })
      .then((reply) => send({ id, ...(reply ? { result: reply } : unknown) }))
  }

  const gone = program
    .read((line) => onLine(withoutNewline(line)))
    .then((outcome) => describeFailure(outcome) ?? 'It exited before it finished the turn.', String)

  return {
    request: async (method, params) => {
      const id = ++lastId
      const reply = new Promise<E.Either<string, unknown>>((resolve) => waiting.set(id, resolve))
      send({ id, method, params })
      const outcome = await Promise.race([reply, gone.then(E.left)])
      if (E.isLeft(outcome)) throw new Error(outcome.left)
      return outcome.right
    },
    notify: (method) => send({ method }),
    gone,
  }
}
