import type { Usage } from '@baton/shared'
import { match, unknownUsage } from '@baton/shared/internal'
import type { TurnHost } from '../../turn.js'
import type { Action } from '../policy.js'
import { textStream } from '../text-stream.js'
import { decisionSpotter, detailOf, toolCall, toolResult, unknownLine } from '../tool-call.js'
import type { Trouble } from '../trouble.js'
import type { Incoming } from './json-rpc.js'
import { commandAction, editAction, Item, Notification, troubleOf } from './messages.js'

/** What a turn's notifications add up to. */
export interface Progress {
  readonly take: (message: Incoming) => void
  /** Resolves when the turn is over: to null if it finished, else to what went wrong. */
  readonly over: Promise<Trouble | null>
  readonly turnId: () => string | null
  readonly actionOf: (itemId: string) => Action | undefined
  readonly result: () => { output: string; usage: Usage }
}

/** These repeat what other notifications say, or say nothing about the work. */
const noise = /^(thread|serverRequest|mcpServer|remoteControl)\/|^turn\/diff|[dD]elta$/

type Call = Exclude<Item, { type: 'agentMessage' }>

const actionFor = (item: Call): Action => {
  if (item.type === 'commandExecution') return commandAction(item.command)
  if (item.type === 'fileChange') return editAction(item.changes)
  return { tool: `mcp__${item.server}__${item.tool}`, detail: detailOf(item.arguments) }
}

const outcomeOf = (item: Call): string => {
  if (item.type === 'commandExecution') return item.aggregatedOutput || item.status
  if (item.type === 'fileChange') return item.status
  return (
    item.error?.message ?? item.result?.content.map(({ text }) => text).join('\n') ?? item.status
  )
}

export const followProgress = (host: TurnHost): Progress => {
  const text = textStream(host.emit)
  const actions = new Map<string, Action>()
  let end: (trouble: Trouble | null) => void = () => undefined
  let turnId: string | null = null
  let resetsAt: number | null = null
  let output = ''
  let usage = unknownUsage
  let earlier: { inputTokens: number; cachedInputTokens: number; outputTokens: number } | null =
    null
  let goingOn = false
  const isFirstDecision = decisionSpotter()

  const onItem = (item: Item | null, started: boolean, raw: string): void => {
    if (!item) return
    if (!started) goingOn = item.type !== 'agentMessage' && !isFirstDecision(actionFor(item).tool)
    if (item.type === 'agentMessage') output = (!started && text.finish(item.text, raw)) || output
    else if (started) {
      const action = actionFor(item)
      actions.set(item.id, action)
      host.emit(toolCall(item.id, action.tool, action.detail, raw))
    } else host.emit(toolResult(item.id, outcomeOf(item), item.status !== 'completed', raw))
  }

  const take = (incoming: Incoming): void => {
    const { raw } = incoming
    const message = match(Notification, incoming)
    switch (message?.method) {
      case 'item/started':
      case 'item/completed': {
        const item = match(Item, message.params.item)
        if (!item && message.method === 'item/completed' && !raw.includes('"userMessage"'))
          host.emit(unknownLine(raw, message.method))
        return onItem(item, message.method === 'item/started', raw)
      }
      case 'item/agentMessage/delta':
        return text.add(message.params.delta)
      case 'thread/tokenUsage/updated': {
        // The totals run on across resumes. What came before this turn is taken off.
        const { total, last } = message.params.tokenUsage
        const minus = (part: typeof last): typeof last => ({
          inputTokens: total.inputTokens - part.inputTokens,
          cachedInputTokens: total.cachedInputTokens - part.cachedInputTokens,
          outputTokens: total.outputTokens - part.outputTokens,
        })
        if (turnId === null) return void (earlier = total)
        earlier ??= minus(last)
        usage = { ...minus(earlier), costUsd: null }
        return goingOn ? host.reportUsage(usage) : undefined
      }
      case 'account/rateLimits/updated': {
        const full = Object.values(message.params.rateLimits).filter(
          (it) => it && it.usedPercent >= 100,
        )
        return void (resetsAt = Math.max(0, ...full.map((it) => it?.resetsAt ?? 0)) || null)
      }
      case 'error': {
        const trouble = troubleOf(message.params.error)
        if (!message.params.willRetry) return
        host.emit({ type: 'progress', content: `Codex is retrying: ${trouble.message}`, raw })
        return trouble.status === 401 ? end(trouble) : undefined
      }
      case 'turn/started':
        return void (turnId = message.params.turn.id)
      case 'turn/completed': {
        const { status, error } = message.params.turn
        const trouble = error ? troubleOf(error) : { message: `the turn was ${status}` }
        return end(status === 'completed' ? null : { ...trouble, resetsAt })
      }
      case undefined:
        return noise.test(incoming.method)
          ? undefined
          : host.emit(unknownLine(raw, incoming.method))
    }
  }

  return {
    take,
    over: new Promise((resolve) => (end = resolve)),
    turnId: () => turnId,
    actionOf: (itemId) => actions.get(itemId),
    result: () => {
      text.finish()
      return { output, usage }
    },
  }
}
