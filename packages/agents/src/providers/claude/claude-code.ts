import { succeeded, withoutNewline } from '@baton/process'
import type { Usage } from '@baton/shared'
import { addUsage, jsonOrNull, match, unknownUsage } from '@baton/shared/internal'
import * as t from 'io-ts'
import {
  detailOf,
  toolCall,
  toolResult,
  turnEndDetector,
  unknownLine,
} from '../../turn/activity.js'
import { describeEarlyExit, endingForError, failed, finished } from '../../turn/endings.js'
import { LONG_WAIT_MS, shouldStopRetrying, type Login } from '../../turn/endings.js'
import { textStream } from '../../turn/text-stream.js'
import type { Provider, TurnEnding } from '../../turn/turn.js'
import { claudeCommand, userMessage } from './arguments.js'
import { blocksOf, Message, TextDelta, usageOfResult, usageOfTokens } from './messages.js'
import type { Block, MessageOf } from './messages.js'

const login: Login = { label: 'Claude Code', command: 'claude auth login' }
const SESSION_LOST = 'No conversation found'
const WithType = t.type({ type: t.string })

const endingOf = (result: MessageOf<'result'>, resetsAt: number | null): TurnEnding => {
  if (result.subtype === 'error_max_budget_usd') return { type: 'spent' }
  if (!result.is_error) return finished()
  const message = [result.result, ...result.errors].filter(Boolean).join(' ') || 'no reason given'
  if (message.includes(SESSION_LOST)) return { type: 'forgot' }
  return endingForError(login, { message, status: result.api_error_status, resetsAt })
}

const talk: Provider['talk'] = async ({ host, input, session }, program) => {
  const send = (message: object): void => program.write(`${JSON.stringify(message)}\n`)
  const text = textStream(host.emit)
  const endsTurn = turnEndDetector()
  const usageByMessage = new Map<string, Usage>()
  let ending: TurnEnding | null = null
  let resetsAt: number | null = null
  let output = ''
  let usage = unknownUsage

  const onRetry = (retry: MessageOf<'system'>, raw: string): void => {
    const { attempt, max_retries, error_status: status, retry_delay_ms: waitMs } = retry
    const message = [status, match(t.string, retry.error)].filter(Boolean).join(' ')
    const content = `Claude Code is retrying (${attempt} of ${max_retries}): ${message}`
    host.emit({ type: 'progress', content, raw })
    if (!shouldStopRetrying(status, attempt, waitMs)) return
    const afterWait = waitMs > LONG_WAIT_MS ? (Date.now() + waitMs) / 1000 : null
    ending = endingForError(login, { message, status, resetsAt: resetsAt ?? afterWait })
    void program.close(0)
  }

  const onToolBlock = (block: Block, raw: string): void => {
    if (block.type === 'tool_use')
      host.emit(toolCall(block.id, { tool: block.name, detail: detailOf(block.input) }, raw))
    if (block.type !== 'tool_result') return
    const content = t.string.is(block.content)
      ? block.content
      : block.content.map((part) => part.text ?? `[${part.type}]`).join('\n')
    host.emit(toolResult(block.tool_use_id, content, block.is_error, raw))
  }

  const onAssistant = (line: MessageOf<'assistant'>, raw: string): void => {
    const { message, parent_tool_use_id: isFromSubagent } = line
    // Claude Code sends its own errors and limit notices as messages. The result repeats them.
    if (message.model === '<synthetic>') return
    const blocks = blocksOf(message.content)
    for (const block of blocks)
      if (block.type !== 'text') onToolBlock(block, raw)
      else if (isFromSubagent) host.emit({ type: 'progress', content: block.text, raw })
      else output = text.finish(block.text, raw) || output
    if (!message.usage) return
    usageByMessage.set(message.id, usageOfTokens(message.usage))
    usage = [...usageByMessage.values()].reduce(addUsage)
    if (blocks.some((it) => it.type === 'tool_use' && !endsTurn(it.name))) host.reportUsage(usage)
  }

  const onRequest = async (line: MessageOf<'control_request'>): Promise<void> => {
    const { request_id, request } = line
    const reply = (response: object): void =>
      send({ type: 'control_response', response: { request_id, ...response } })
    if (request.subtype !== 'can_use_tool')
      return reply({ subtype: 'error', error: `Baton does not handle ${request.subtype}.` })
    const detail = detailOf(request.input)
    const verdict = await host.requestPermission({ tool: request.tool_name, detail })
    const response = verdict.allowed
      ? { behavior: 'allow', updatedInput: request.input }
      : { behavior: 'deny', message: verdict.message }
    reply({ subtype: 'success', response })
  }

  const onResult = (result: MessageOf<'result'>): void => {
    ending ??= endingOf(result, resetsAt)
    // An interrupted turn's result may leave out model calls that were already made.
    const total = usageOfResult(result, session !== null)
    const isIncomplete = (total.inputTokens ?? 0) < (usage.inputTokens ?? 0)
    usage = isIncomplete ? { ...usage, costUsd: total.costUsd || null } : total
    if (!result.is_error) output ||= result.result
    void program.close()
  }

  const onLine = (raw: string): void => {
    const json = jsonOrNull(raw)
    const line = match(Message, json)
    switch (line?.type) {
      case 'system':
        if (line.subtype === 'init' && line.session_id) return host.reportSession(line.session_id)
        if (line.subtype === 'api_retry') return onRetry(line, raw)
        return line.subtype === 'status' ? undefined : host.emit(unknownLine(raw, line.subtype))
      case 'stream_event': {
        const delta = line.parent_tool_use_id ? null : match(TextDelta, line.event)?.delta
        return delta ? text.add(delta.text) : undefined
      }
      case 'assistant':
        return onAssistant(line, raw)
      case 'user':
        return blocksOf(line.message.content).forEach((block) => onToolBlock(block, raw))
      case 'rate_limit_event': {
        const limit = line.rate_limit_info
        return void (resetsAt = limit.status === 'rejected' ? limit.resetsAt : null)
      }
      case 'control_request':
        return void onRequest(line)
      case 'control_response':
        return
      case 'result':
        return onResult(line)
      case undefined:
        return raw.trim() ? host.emit(unknownLine(raw, match(WithType, json)?.type)) : undefined
    }
  }

  program.onInterrupt(() =>
    send({ type: 'control_request', request_id: 'stop', request: { subtype: 'interrupt' } }),
  )
  send(userMessage(input))
  const outcome = await program.read((line) => onLine(withoutNewline(line)))
  text.finish()
  const isLost = !succeeded(outcome) && outcome.stderrTail.includes(SESSION_LOST)
  ending ??= isLost ? { type: 'forgot' } : failed(describeEarlyExit(login.label, outcome))
  return { ending, output, usage }
}

export const claudeCode: Provider = { command: claudeCommand, talk }
