import type { AnyMessage, Stream } from '@agentclientprotocol/sdk'
import { match, jsonOrNull, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { withoutNewline } from '@baton/process'
import type { Outcome, Program } from '@baton/process'

const Envelope = t.type({ jsonrpc: t.literal('2.0') })
const Update = struct({
  method: t.literal('session/update'),
  params: struct({ update: t.unknown }),
})

/** The SDK checks the rest of a message. */
const isMessage = (value: unknown): value is AnyMessage => Envelope.is(value)

export interface Taps {
  readonly onUpdate: (update: unknown, raw: string) => void
  readonly onOther: (line: string) => void
  readonly onErrorLine: (line: string) => void
}

/**
 * Connects the SDK to a program. Updates are taken out before the SDK sees them, so that each keeps
 * its raw line and its order, and one of a newer kind is kept and not refused.
 */
export const transport = (
  program: Program,
  taps: Taps,
): { stream: Stream; gone: Promise<Outcome> } => {
  const { readable, writable } = new TransformStream<AnyMessage, AnyMessage>()
  const incoming = writable.getWriter()
  const onLine = (raw: string): void => {
    const json = jsonOrNull(raw)
    const update = match(Update, json)
    if (update) taps.onUpdate(update.params.update, raw)
    else if (isMessage(json)) incoming.write(json).catch(() => undefined)
    else if (raw.trim()) taps.onOther(raw)
  }
  const gone = program
    .read((line) => onLine(withoutNewline(line)), taps.onErrorLine)
    .finally(() => void incoming.close().catch(() => undefined))
  const outgoing = new WritableStream<AnyMessage>({
    write: (message) => program.write(`${JSON.stringify(message)}\n`),
  })
  return { stream: { readable, writable: outgoing }, gone }
}
