import type { AnyMessage, Stream } from '@agentclientprotocol/sdk'
import { withoutNewline, type Outcome, type Program } from '@baton/process'
import { match, jsonOrNull, struct } from '@baton/shared/internal'
import * as t from 'io-ts'

const Envelope = t.type({ jsonrpc: t.literal('2.0') })
const Params = struct({ update: t.unknown })
const Update = struct({ method: t.literal('session/update'), params: Params })

/** The SDK checks the rest of a message. */
const isMessage = (value: unknown): value is AnyMessage => Envelope.is(value)

type Connection = { readonly stream: Stream; readonly closed: Promise<Outcome> }

interface Handlers {
  readonly onUpdate: (update: unknown, raw: string) => void
  readonly onOtherLine: (line: string) => void
  readonly onStderr: (line: string) => void
}

/**
 * Connects the SDK to a program. Updates go to `onUpdate` and never reach the SDK, which would lose
 * their raw lines and their order, and would refuse kinds that are newer than it is.
 */
export const connect = (program: Program, handlers: Handlers): Connection => {
  const { readable, writable } = new TransformStream<AnyMessage, AnyMessage>()
  const incoming = writable.getWriter()
  const onLine = (raw: string): void => {
    const json = jsonOrNull(raw)
    const update = match(Update, json)
    if (update) handlers.onUpdate(update.params.update, raw)
    else if (isMessage(json)) incoming.write(json).catch(() => undefined)
    else if (raw.trim()) handlers.onOtherLine(raw)
  }
  const closed = program
    .read((line) => onLine(withoutNewline(line)), handlers.onStderr)
    .finally(() => void incoming.close().catch(() => undefined))
  const outgoing = new WritableStream<AnyMessage>({
    write: (message) => program.write(`${JSON.stringify(message)}\n`),
  })
  return { stream: { readable, writable: outgoing }, closed }
}
