// Turns Codex's notifications into activity, usage and the turn's output.
import { match, unknownUsage } from '@baton/shared/internal'
import type { Action } from '../../permissions/policy.js'
import { toolCall, toolResult, turnEndDetector, unknownLine } from '../../turn/activity.js'
import type { ProviderError } from '../../turn/endings.js'
import { textStream } from '../../turn/text-stream.js'
import type { TurnHost, TurnResult } from '../../turn/turn.js'
import type { Call } from './json-rpc.js'
import { actionOf, errorOf, Item, Notification, resultOf, type Tokens } from './messages.js'

interface NotificationReader {
  readonly read: (call: Call) => void
  /** Resolves when the turn is over: to null if it finished, else to what went wrong. */
  readonly ended: Promise<ProviderError | null>
  readonly turnId: () => string | null
  /** The tool calls that have started, by item id. */
  readonly actions: ReadonlyMap<string, Action>
  readonly close: () => Omit<TurnResult, 'ending'>
}

/** These repeat what other notifications say, or say nothing about the work. */
const IGNORED = /^(thread|serverRequest|mcpServer|remoteControl)\/|^turn\/diff|[dD]elta$/

const subtract = (total: Tokens, part: Tokens): Tokens => ({
  inputTokens: total.inputTokens - part.inputTokens,
  cachedInputTokens: total.cachedInputTokens - part.cachedInputTokens,
  outputTokens: total.outputTokens - part.outputTokens,
})

export const notificationReader = (host: TurnHost): NotificationReader => {
  const text = textStream(host.emit)
  const actions = new Map<string, Action>()
  const endsTurn = turnEndDetector()
  let end: (error: ProviderError | null) => void
  let turnId: string | null = null
  let resetsAt: number | null = null
  let output = ''
  let usage = unknownUsage
  let tokensBeforeTurn: Tokens | null = null
  let willContinue = false

  const onStarted = (item: Item | null, raw: string): void => {
    if (!item || item.type === 'agentMessage') return
    const action = actionOf(item)
    actions.set(item.id, action)
    host.emit(toolCall(item.id, action, raw))
  }

  const onCompleted = (item: Item, raw: string): void => {
    willContinue = item.type !== 'agentMessage' && !endsTurn(actionOf(item).tool)
    if (item.type === 'agentMessage') output = text.finish(item.text, raw) || output
    else host.emit(toolResult(item.id, resultOf(item), item.status !== 'completed', raw))
  }

  const read = (call: Call): void => {
    const { method, raw } = call
    const message = match(Notification, call)
    switch (message?.method) {
      case 'item/started':
        return onStarted(match(Item, message.params.item), raw)
      case 'item/completed': {
        const item = match(Item, message.params.item)
        if (item) return onCompleted(item, raw)
        return raw.includes('"userMessage"') ? undefined : host.emit(unknownLine(raw, method))
      }
      case 'item/agentMessage/delta':
        return text.add(message.params.delta)
      case 'thread/tokenUsage/updated': {
        // `total` is for the whole conversation, and `last` for the latest model call.
        const { total, last } = message.params.tokenUsage
        if (turnId === null) return void (tokensBeforeTurn = total)
        tokensBeforeTurn ??= subtract(total, last)
        usage = { ...subtract(total, tokensBeforeTurn), costUsd: null }
        return willContinue ? host.reportUsage(usage) : undefined
      }
      case 'account/rateLimits/updated': {
        const windows = Object.values(message.params.rateLimits)
        const resets = windows.map((it) => (it && it.usedPercent >= 100 && it.resetsAt) || 0)
        return void (resetsAt = Math.max(...resets) || null)
      }
      case 'error': {
        if (!message.params.willRetry) return
        const error = errorOf(message.params.error)
        host.emit({ type: 'progress', content: `Codex is retrying: ${error.message}`, raw })
        return error.status === 401 ? end(error) : undefined
      }
      case 'turn/started':
        return void (turnId = message.params.turn.id)
      case 'turn/completed': {
        const { status, error } = message.params.turn
        const cause = error ? errorOf(error) : { message: `the turn was ${status}` }
        return end(status === 'completed' ? null : { ...cause, resetsAt })
      }
      case undefined:
        return IGNORED.test(method) ? undefined : host.emit(unknownLine(raw, method))
    }
  }

  return {
    read,
    ended: new Promise((resolve) => (end = resolve)),
    turnId: () => turnId,
    actions,
    close: () => {
      text.finish()
      return { output, usage }
    },
  }
}
