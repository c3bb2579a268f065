// A steer is stored in the conversation without a prompt of its own. opencode reads the
// conversation anew before each model call, and goes on while the last message has no reply.
import type { ContentBlock } from '@agentclientprotocol/sdk'
import { match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Steer, Turn } from '../../../turn/turn.js'
import { typedCommand } from '../../../turn/typed.js'
import { messageBlocks } from '../prompt.js'
import { Info, type Message } from './messages.js'
import type { Server } from './server.js'

const STEER_MARK = { baton: 'steer' } as const
const Marked = struct({ baton: t.literal(STEER_MARK.baton) })

const partOf = (block: ContentBlock, metadata?: unknown): unknown => {
  if (block.type === 'text') return { type: 'text', text: block.text, metadata }
  if (block.type !== 'image') return []
  return { type: 'file', mime: block.mimeType, url: `data:${block.mimeType};base64,${block.data}` }
}

/** The body of a request that stores a message and calls no model. */
export const storedMessage = (blocks: readonly ContentBlock[], metadata?: unknown): object => ({
  noReply: true,
  parts: blocks.flatMap((block) => partOf(block, metadata)),
})

/** The steers that no model call has included. Baton sends those again, so opencode must forget them. */
export const unreadSteers = (messages: readonly Message[]): readonly Message[] => {
  const lastRead = messages.findLast(({ info }) => info.role === 'assistant')?.info.parentID
  return messages
    .slice(messages.findIndex(({ info }) => info.id === lastRead) + 1)
    .filter(({ parts }) => parts.some(({ metadata }) => match(Marked, metadata)))
}

interface Steering {
  /** Takes each message of this turn, in order, as opencode reports it. */
  readonly see: (info: Info) => void
  /** Stores no more steers. Resolves when those under way are stored. */
  readonly stop: () => Promise<void>
}

export const steering = (turn: Turn, server: Server, session: string): Steering => {
  const asked = new Map<string, Info>()
  const unconfirmed = new Map<string, Steer>()
  const read = new Set<string>()
  let stored = Promise.resolve()
  let isStopped = false
  let hasBegun = false

  const confirmRead = (): void => {
    for (const [id, steer] of unconfirmed)
      if (read.has(id) && unconfirmed.delete(id)) steer.confirm()
  }

  /** A message decides the model of the calls that follow it, so it repeats that of `prompt`. */
  const store = async (steer: Steer, prompt: Info): Promise<void> => {
    // A command needs a turn of its own. What follows it waits too, to keep the order.
    isStopped ||= typedCommand(steer) !== null || turn.host.signal.aborted
    if (isStopped) return
    const { variant, ...model } = prompt.model ?? {}
    const settings = { agent: prompt.agent, model, variant: variant ?? undefined }
    const body = { ...storedMessage(messageBlocks(turn, steer), STEER_MARK), ...settings }
    const reply = await server.send('POST', `/session/${session}/message`, body)
    const id = match(struct({ info: Info }), reply)?.info.id
    if (id) unconfirmed.set(id, steer)
    confirmRead()
  }

  return {
    see: (info) => {
      if (info.role === 'user') asked.set(info.id, info)
      const prompt = asked.get(info.parentID ?? '')
      if (!prompt) return
      for (const id of asked.keys()) {
        read.add(id)
        if (id === prompt.id) break
      }
      confirmRead()
      // Before the first model call, a steer could be stored ahead of the turn's own prompt.
      if (hasBegun) return
      hasBegun = true
      turn.host.onSteer((steer) => {
        stored = stored.then(() => store(steer, prompt)).catch(() => void (isStopped = true))
      })
    },
    stop: () => {
      isStopped = true
      return stored
    },
  }
}
