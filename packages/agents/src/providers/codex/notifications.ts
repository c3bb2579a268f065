// Turns the notifications of an agent and its sub-agents into activity, usage and the turn's output.
import { match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Action } from '../../permissions/policy.js'
import { contextUse, turnEndDetector, unknownLine } from '../../turn/activity.js'
import type { Activity, Turn, TurnResult } from '../../turn/turn.js'
import { actionOf, isToolCall } from './items.js'
import type { Call } from './json-rpc.js'
import { Notification, type Item, type TokenUsage, type Window } from './messages.js'
import { subAgents } from './sub-agents.js'
import { threadReader } from './thread-reader.js'
import { nearestLimit, resetTime, tokenCounter } from './usage.js'

export interface NotificationReader {
  /** Gives the notification back, decoded, if it is about the agent's own thread. */
  readonly read: (call: Call) => Notification | null
  /** The tool calls that have started, by item id. */
  readonly actions: ReadonlyMap<string, Action>
  readonly hasRunningSubAgents: () => boolean
  /** Whether the agent has called one of Baton's tools that end a turn, such as `handoff`. */
  readonly hasEndedTurn: () => boolean
  /** When the usage limit that was reached will end. */
  readonly resetsAt: () => number | null
  readonly close: () => Pick<TurnResult, 'output' | 'usage'>
}

const WithThreadId = struct({ threadId: t.string })

/** These repeat what other notifications say, or say nothing about the work. */
const IGNORED =
  /^(thread|mcpServer|remoteControl|skills)\/|^turn\/diff|^(item|hook)\/started|[dD]elta$/

export const notificationReader = (turn: Turn, ownThread: string): NotificationReader => {
  const { host, worktree } = turn
  const own = threadReader(worktree, host.emit)
  const others = subAgents(worktree, host.emit)
  const actions = new Map<string, Action>()
  const tokens = tokenCounter()
  const endsTurn = turnEndDetector()
  const lastShown = new Map<string, string>()
  let windows: readonly Window[] = []
  let hasModelAnswered = false
  let hasEndedTurn = false
  let willContinue = false

  const emitIfChanged = (kind: string, activity: Activity | null): void => {
    if (!activity || lastShown.get(kind) === JSON.stringify(activity)) return
    lastShown.set(kind, JSON.stringify(activity))
    host.emit(activity)
  }

  const onUsage = (thread: string, report: TokenUsage): void => {
    const isOwn = thread === ownThread
    tokens.add(thread, report, isOwn && turn.session !== null && !hasModelAnswered)
    const { last, modelContextWindow: size } = report
    if (isOwn && size > 0) emitIfChanged('context', contextUse(last.totalTokens, size))
    if (willContinue || (!isOwn && !hasEndedTurn)) host.reportUsage(tokens.usage())
  }

  const onOwnItem = (item: Item): void => {
    if (item.type === 'userMessage' || item.type === 'contextCompaction') return
    const isEnding = isToolCall(item) && endsTurn(actionOf(item).tool)
    hasModelAnswered = true
    hasEndedTurn ||= isEnding
    willContinue = item.type !== 'agentMessage' && !isEnding
    others.follow(item, host.emit)
  }

  const onOwnMessage = (message: Notification, raw: string): void => {
    own.read(message, raw)
    if (message.method === 'item/completed') onOwnItem(message.params.item)
    if (message.method === 'turn/plan/updated') hasModelAnswered = true
    if (message.method !== 'account/rateLimits/updated') return
    windows = Object.values(message.params.rateLimits).flatMap((it) => it ?? [])
    emitIfChanged('limit', nearestLimit(windows))
  }

  const read = (call: Call): Notification | null => {
    const message = match(Notification, call)
    if (!message) {
      if (!IGNORED.test(call.method)) host.emit(unknownLine(call.raw, call.method))
      return null
    }
    const thread = match(WithThreadId, call.params)?.threadId ?? ownThread
    if (message.method === 'thread/tokenUsage/updated') onUsage(thread, message.params.tokenUsage)
    if (message.method === 'item/started' && isToolCall(message.params.item))
      actions.set(message.params.item.id, actionOf(message.params.item))
    if (thread === ownThread) onOwnMessage(message, call.raw)
    else others.read(thread, message, call.raw)
    return thread === ownThread ? message : null
  }

  return {
    read,
    actions,
    hasRunningSubAgents: others.areRunning,
    hasEndedTurn: () => hasEndedTurn,
    resetsAt: () => resetTime(windows),
    close: () => {
      own.close()
      others.close()
      return { output: own.output(), usage: tokens.usage() }
    },
  }
}
