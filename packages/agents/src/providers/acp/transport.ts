import type { AnyMessage, Stream } from '@agentclientprotocol/sdk'
import { withoutNewline, type Outcome, type Program } from '@baton/process'
import { match, jsonOrNull, struct } from '@baton/shared/internal'
import * as t from 'io-ts'

const Envelope = t.type({ jsonrpc: t.literal('2.0') })
const Params = struct({ update: t.unknown })
const Update = struct({ method: t.literal('session/update'), params: Params })

/** The SDK checks the rest of a message. */
const isMessage = (value: unknown): value is AnyMessage => Envelope.is(value)

interface Connection {
  readonly stream: Stream
  readonly closed: Promise<Outcome>
  /** True once the program has exited, and before the SDK rejects its open requests for that. */
  readonly isClosed: () => boolean
}

interface Handlers {
  /** No more is read until its promise resolves. */
  readonly onUpdate: (update: unknown, raw: string) => Promise<void> | void
  readonly onOtherLine?: (line: string) => void
  readonly onStderr?: (line: string) => void
}

/**
 * Connects the SDK to a program. Updates go to `onUpdate` and never reach the SDK, which would lose
 * their raw lines and their order, and would refuse kinds that are newer than it is.
 */
export const connect = (program: Program, handlers: Handlers): Connection => {
  const { readable, writable } = new TransformStream<AnyMessage, AnyMessage>()
  const incoming = writable.getWriter()
  const onLine = (raw: string): Promise<void> | void => {
    const json = jsonOrNull(raw)
    const update = match(Update, json)
    if (update) return handlers.onUpdate(update.params.update, raw)
    if (isMessage(json)) incoming.write(json).catch(() => undefined)
    else if (raw.trim()) handlers.onOtherLine?.(raw)
  }
  let isClosed = false
  const closed = program
    .read((line) => onLine(withoutNewline(line)), handlers.onStderr)
    .finally(() => {
      isClosed = true
      incoming.close().catch(() => undefined)
    })
  const outgoing = new WritableStream<AnyMessage>({
    write: (message) => program.write(`${JSON.stringify(message)}\n`),
  })
  return { stream: { readable, writable: outgoing }, closed, isClosed: () => isClosed }
}
