// Writes to a running Claude Code, and pairs its replies with Baton's control requests.
import { randomUUID } from 'node:crypto'
import type { Program } from '@baton/process'
import type { MessageOf } from './messages.js'

export interface Channel {
  readonly send: (line: object) => void
  /** `onReply` gets undefined if the program refuses, and is never called if it exits first. */
  readonly request: (request: object, onReply?: (reply: unknown) => void) => void
  readonly onResponse: (line: MessageOf<'control_response'>) => void
  readonly awaitsReply: () => boolean
}

export const openChannel = (program: Program): Channel => {
  const waiting = new Map<string, (reply: unknown) => void>()
  const send: Channel['send'] = (line) => program.write(`${JSON.stringify(line)}\n`)
  return {
    send,
    request: (request, onReply) => {
      const id = randomUUID()
      if (onReply) waiting.set(id, onReply)
      send({ type: 'control_request', request_id: id, request })
    },
    onResponse: ({ response: { request_id, response } }) => {
      const onReply = waiting.get(request_id)
      waiting.delete(request_id)
      onReply?.(response)
    },
    awaitsReply: () => waiting.size > 0,
  }
}
