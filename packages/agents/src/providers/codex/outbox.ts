// Sends messages to a thread in order, and knows which of Codex's turns are still running.
import { randomUUID } from 'node:crypto'
import { struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Turn, UserMessage } from '../../turn/turn.js'
import { typedCommand } from '../../turn/typed.js'
import { inputItems } from './input.js'
import type { Connection, Reply } from './json-rpc.js'
import type { Notification } from './messages.js'
import { planModeNotice } from './questions.js'
import { turnSettings, type Thread } from './thread.js'

const StartedTurn = struct({ turn: struct({ id: t.string }) })

interface SendOptions {
  /** Changes the mode. That has effect only when the message starts a turn. */
  readonly mode?: 'plan' | 'default'
  /** Called when the message has entered the conversation. One that has not is lost at exit. */
  readonly onDelivered?: () => void
}

export interface Outbox {
  /** Sends the message that Baton's turn begins with, or runs the command that it holds. */
  readonly begin: () => Reply
  /** Joins Codex's running turn, or starts another if that one has just ended. */
  readonly send: (message: UserMessage, options?: SendOptions) => Reply
  readonly read: (message: Notification) => void
  /** Whether a message is on its way, or a turn of Codex's is running. */
  readonly isBusy: () => boolean
  /** Interrupts the running turn and any that is about to start, and sends nothing more. */
  readonly stop: () => void
  /** The latest of Codex's turns. */
  readonly lastTurn: () => string | null
}

export const outbox = (rpc: Connection, turn: Turn, thread: Thread): Outbox => {
  const threadId = thread.id
  const undelivered = new Map<string | null, () => void>()
  const [begun, completed] = [new Set<string>(), new Set<string>()]
  let queue: Promise<unknown> = Promise.resolve()
  let unsent = 0
  let isStopped = false
  let isReview = false
  let lastTurn: string | null = null
  /** In a review this is an inner turn, which never completes. */
  let turnToInterrupt: string | null = null

  const inOrder = (send: () => Reply): Reply => {
    unsent++
    const sent = queue.then(() => (isStopped ? E.left({ message: 'It was stopped.' }) : send()))
    return (queue = sent.finally(() => unsent--))
  }

  const startTurn = async (method: string, params: object): Reply => {
    const started = await rpc.request(method, { threadId, ...params }, StartedTurn)
    if (E.isRight(started)) begun.add((lastTurn = started.right.turn.id))
    return started
  }

  const sendNow = async (message: UserMessage, { mode, onDelivered }: SendOptions): Reply => {
    const input = await inputItems(rpc, turn, message)
    if (E.isLeft(input)) return input
    const clientUserMessageId = randomUUID()
    if (onDelivered) undelivered.set(clientUserMessageId, onDelivered)
    const settings = mode && turnSettings(thread, mode)
    return startTurn('turn/start', { input: input.right, clientUserMessageId, ...settings })
  }

  /** A review or a compaction takes no message, so Baton's own words go in before it. */
  const prepareCommand = async (texts: readonly string[], mode: 'plan' | 'default'): Reply => {
    const settings = { threadId, ...turnSettings(thread, mode) }
    const updated = await rpc.request('thread/settings/update', settings, t.unknown)
    const content = texts.filter(Boolean).map((text) => ({ type: 'input_text', text }))
    if (E.isLeft(updated) || content.length === 0) return updated
    const items = [{ type: 'message', role: 'user', content }]
    return rpc.request('thread/inject_items', { threadId, items }, t.unknown)
  }

  const begin = async (): Reply => {
    const { name, argument = '', context = '' } = typedCommand(turn) ?? {}
    const mode = name === 'plan' || thread.isInPlanMode ? 'plan' : 'default'
    if (mode === 'plan') turn.host.emit(planModeNotice)
    if (name !== 'compact' && name !== 'review') {
      const input = turn.preface ? `${turn.preface}\n\n${turn.input}` : turn.input
      return sendNow({ ...turn, input }, { mode })
    }
    isReview = name === 'review'
    const ready = await prepareCommand([turn.preface, context, isReview ? '' : argument], mode)
    if (E.isLeft(ready)) return ready
    if (!isReview) return rpc.request('thread/compact/start', { threadId }, t.unknown)
    const target = argument
      ? { type: 'custom', instructions: argument }
      : { type: 'uncommittedChanges' }
    return startTurn('review/start', { target })
  }

  const interrupt = (): void => {
    if (isStopped && turnToInterrupt)
      void rpc.request('turn/interrupt', { threadId, turnId: turnToInterrupt }, t.unknown)
  }

  const read = ({ method, params }: Notification): void => {
    if (method === 'item/completed' && params.item.type === 'userMessage') {
      undelivered.get(params.item.clientId)?.()
      undelivered.delete(params.item.clientId)
    }
    if (method === 'turn/started') {
      turnToInterrupt = params.turn.id
      if (!isReview) begun.add((lastTurn = params.turn.id))
      interrupt()
    }
    if (method === 'turn/completed') {
      completed.add(params.turn.id)
      turnToInterrupt = null
      isReview = false
    }
  }

  return {
    begin: () => inOrder(begin),
    send: (message, options = {}) => inOrder(() => sendNow(message, options)),
    read,
    // A compaction has no turn until Codex says that it has started.
    isBusy: () => unsent > 0 || begun.size === 0 || [...begun].some((id) => !completed.has(id)),
    stop: () => {
      isStopped = true
      interrupt()
    },
    lastTurn: () => lastTurn,
  }
}
