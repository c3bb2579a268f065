import type { Usage } from '@baton/shared'
import { addUsage, list, match, jsonOrNull, unknownUsage } from '@baton/shared/internal'
import * as t from 'io-ts'
import { describeFailure, withoutNewline } from '@baton/process'
import type { Provider, TurnEnding } from '../../turn.js'
import { textStream } from '../text-stream.js'
import { decisionSpotter, detailOf, toolCall, toolResult, unknownLine } from '../tool-call.js'
import { endingFor, givesUp, LONG_WAIT_MS, type Login } from '../trouble.js'
import { claudeArguments, userMessage } from './arguments.js'
import { Block, Line, TextDelta, usageOfResult, usageOfTokens, type Result } from './lines.js'

const login: Login = { label: 'Claude Code', command: 'claude auth login' }

const Tagged = t.type({ type: t.string })

type LineOf<T extends Line['type']> = Extract<Line, { type: T }>

const endingOf = (result: Result, resetsAt: number | null): TurnEnding => {
  if (result.subtype === 'error_max_budget_usd') return { type: 'spent' }
  if (!result.is_error) return { type: 'finished', unsaid: null }
  const message = [result.result, ...result.errors].filter(Boolean).join(' ') || 'no reason given'
  return message.includes('No conversation found')
    ? { type: 'forgot' }
    : endingFor(login, { message, status: result.api_error_status, resetsAt })
}

export const claudeCode: Provider = async (turn) => {
  const { host } = turn
  const program = await turn.launch(['claude', ...(await claudeArguments(turn))])
  const send = (message: object): void => program.write(`${JSON.stringify(message)}\n`)
  const text = textStream(host.emit)
  const isFirstDecision = decisionSpotter()
  const usageByMessage = new Map<string, Usage>()
  const seen: { ending: TurnEnding | null; resetsAt: number | null; output: string; usage: Usage } =
    { ending: null, resetsAt: null, output: '', usage: unknownUsage }

  const onSystem = (line: LineOf<'system'>, raw: string): void => {
    if (line.subtype === 'init' && line.session_id) host.reportSession(line.session_id)
    else if (line.subtype === 'api_retry') {
      const cause = [line.error_status, match(t.string, line.error)].filter(Boolean).join(' ')
      const content = `Claude Code is retrying (${line.attempt} of ${line.max_retries}): ${cause}`
      host.emit({ type: 'progress', content, raw })
      const status = line.error_status
      if (!givesUp(status, line.attempt, line.retry_delay_ms)) return
      const afterDelay =
        line.retry_delay_ms > LONG_WAIT_MS ? (Date.now() + line.retry_delay_ms) / 1000 : null
      seen.ending = endingFor(login, {
        message: cause,
        status,
        resetsAt: seen.resetsAt ?? afterDelay,
      })
      void program.close(0)
    } else if (line.subtype !== 'status') host.emit(unknownLine(raw, line.subtype))
  }

  const onBlocks = (blocks: unknown, raw: string, onText: (text: string) => void): void => {
    for (const block of (match(list(t.unknown), blocks) ?? []).map((it) => match(Block, it))) {
      if (block?.type === 'text') onText(block.text)
      if (block?.type === 'tool_use')
        host.emit(toolCall(block.id, block.name, detailOf(block.input), raw))
      if (block?.type === 'tool_result') {
        const content = t.string.is(block.content)
          ? block.content
          : block.content.map((part) => part.text ?? `[${part.type}]`).join('\n')
        host.emit(toolResult(block.tool_use_id, content, block.is_error, raw))
      }
    }
  }

  const onAssistant = ({ message, parent_tool_use_id }: LineOf<'assistant'>, raw: string): void => {
    // Claude Code words its own errors and limit notices as messages. The result repeats them.
    if (message.model === '<synthetic>') return
    onBlocks(message.content, raw, (content) => {
      if (parent_tool_use_id) host.emit({ type: 'progress', content, raw })
      else seen.output = text.finish(content, raw) || seen.output
    })
    if (!message.usage) return
    usageByMessage.set(message.id, usageOfTokens(message.usage))
    seen.usage = [...usageByMessage.values()].reduce(addUsage)
    const blocks = message.content.map((block) => match(Block, block))
    if (blocks.some((it) => it?.type === 'tool_use' && !isFirstDecision(it.name)))
      host.reportUsage(seen.usage)
  }

  const onRequest = async ({ request_id, request }: LineOf<'control_request'>): Promise<void> => {
    const reply = (response: object): void =>
      send({ type: 'control_response', response: { request_id, ...response } })
    if (request.subtype !== 'can_use_tool')
      return reply({ subtype: 'error', error: `Baton does not handle ${request.subtype}.` })
    const verdict = await host.requestPermission({
      tool: request.tool_name,
      detail: detailOf(request.input),
    })
    const response = verdict.allowed
      ? { behavior: 'allow', updatedInput: request.input }
      : { behavior: 'deny', message: verdict.message }
    reply({ subtype: 'success', response })
  }

  const onResult = (result: Result): void => {
    seen.ending ??= endingOf(result, seen.resetsAt)
    // An interrupted turn's result may leave out calls that were already made.
    const final = usageOfResult(result, turn.session !== null)
    const isShort = (final.inputTokens ?? 0) < (seen.usage.inputTokens ?? 0)
    seen.usage = isShort ? { ...seen.usage, costUsd: final.costUsd || null } : final
    if (!result.is_error) seen.output = seen.output || result.result
    void program.close()
  }

  const onLine = (raw: string): void => {
    const json = jsonOrNull(raw)
    const line = match(Line, json)
    switch (line?.type) {
      case 'system':
        return onSystem(line, raw)
      case 'stream_event': {
        const delta = line.parent_tool_use_id ? null : match(TextDelta, line.event)?.delta
        return delta ? text.add(delta.text) : undefined
      }
      case 'assistant':
        return onAssistant(line, raw)
      case 'user':
        return onBlocks(line.message.content, raw, () => undefined)
      case 'rate_limit_event': {
        const { status, resetsAt } = line.rate_limit_info
        return void (seen.resetsAt = status === 'rejected' ? resetsAt : null)
      }
      case 'control_request':
        return void onRequest(line)
      case 'control_response':
        return
      case 'result':
        return onResult(line)
      case undefined:
        return raw.trim() ? host.emit(unknownLine(raw, match(Tagged, json)?.type)) : undefined
    }
  }

  program.onInterrupt(() =>
    send({ type: 'control_request', request_id: 'stop', request: { subtype: 'interrupt' } }),
  )
  send(userMessage(turn.input))
  const outcome = await program.read((line) => onLine(withoutNewline(line)))
  text.finish()

  const error = describeFailure(outcome) ?? 'Claude Code exited before it finished the turn.'
  const silentEnding: TurnEnding = error.includes('No conversation found')
    ? { type: 'forgot' }
    : { type: 'failed', error }
  return { ending: seen.ending ?? silentEnding, output: seen.output, usage: seen.usage }
}
