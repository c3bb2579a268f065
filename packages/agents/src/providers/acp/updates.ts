// Turns an ACP program's `session/update` notifications into activity.
import { list, match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { TurnHost } from '../../turn/turn.js'
import type { Action } from '../../permissions/policy.js'
import { textStream } from '../../turn/text-stream.js'
import { BATON_TOOLS, detailOf, toolCall, toolResult, unknownLine } from '../../turn/activity.js'

const Content = struct({ text: nullable(t.string) })

const ToolCall = struct({
  toolCallId: t.string,
  title: nullable(t.string),
  kind: nullable(t.string),
  status: nullable(t.string),
  rawInput: t.unknown,
  locations: withDefault(list(struct({ path: t.string })), []),
  content: withDefault(list(struct({ path: nullable(t.string), content: nullable(Content) })), []),
})
type ToolCall = t.TypeOf<typeof ToolCall>

const Kind = struct({ sessionUpdate: t.string })
const Chunk = struct({ content: Content })
const Cost = struct({ cost: struct({ amount: t.number, currency: t.literal('USD') }) })

const TOOLS_BY_KIND: Readonly<Record<string, string>> = {
  execute: 'Bash',
  edit: 'Edit',
  delete: 'Edit',
  move: 'Edit',
  read: 'Read',
  search: 'Read',
  fetch: 'WebFetch',
}

/** Recognises one of Baton's tools by its title, such as `baton_handoff`, or by Gemini's call id. */
const batonToolOf = ({ title, toolCallId, locations }: ToolCall): string | undefined => {
  const byTitle = /^(?:mcp_+)?baton[_./:]+([a-z_]+)$/.exec(title ?? '')?.[1]
  const name = byTitle ?? /^mcp_baton_(?:baton_)?([a-z_]+?)__/.exec(toolCallId)?.[1]
  return locations.length === 0 ? BATON_TOOLS.find((tool) => tool === name) : undefined
}

const actionOf = (call: ToolCall): Action => {
  const title = call.title ?? 'A tool'
  const tool = TOOLS_BY_KIND[call.kind ?? '']
  const batonTool = tool === 'Bash' || tool === 'Edit' ? undefined : batonToolOf(call)
  const detail = detailOf(call.rawInput)
  if (batonTool) return { tool: `mcp__baton__${batonTool}`, detail }
  if (!tool)
    return { tool: title, detail: detail || call.locations.map((it) => it.path).join('\n') }
  const paths = [...new Set([...call.locations, ...call.content].flatMap(({ path }) => path ?? []))]
  const aboutFiles = (tool === 'Edit' || tool === 'Read') && paths.length > 0
  return aboutFiles ? { tool, detail: paths.join('\n'), paths } : { tool, detail: detail || title }
}

interface UpdateReader {
  readonly read: (update: unknown, raw: string) => void
  /** Reports the call that the program asks permission for, and says what it would do. */
  readonly readPermissionRequest: (request: unknown, raw: string) => Action
  /** Gives the last message, and the cost that the program reported for the whole conversation. */
  readonly close: () => { output: string; sessionCostUsd: number | null }
}

export const updateReader = (host: TurnHost): UpdateReader => {
  const text = textStream(host.emit)
  const calls = new Map<string, { call: ToolCall; shown: boolean }>()
  let output = ''
  let sessionCostUsd: number | null = null
  const endMessage = (): void => void (output = text.finish() || output)

  /** A call arrives in pieces. Its input is known, and it is shown, once it starts or asks. */
  const onCall = (update: ToolCall, raw: string, isAsking: boolean): Action => {
    endMessage()
    const id = update.toolCallId
    const earlier = calls.get(id)
    const call = {
      ...update,
      title: (isAsking ? update.title : null) ?? earlier?.call.title ?? update.title,
      kind: update.kind ?? earlier?.call.kind ?? null,
      rawInput: update.rawInput ?? earlier?.call.rawInput,
      locations: update.locations.length > 0 ? update.locations : (earlier?.call.locations ?? []),
    }
    const action = actionOf(call)
    const shown = isAsking || (call.status ?? 'pending') !== 'pending'
    if (shown && !earlier?.shown) host.emit(toolCall(id, action, raw))
    calls.set(id, { call, shown: shown || (earlier?.shown ?? false) })
    if (call.status === 'completed' || call.status === 'failed') {
      const content = call.content.flatMap((part) => part.content?.text ?? []).join('\n')
      host.emit(toolResult(id, content || call.status, call.status === 'failed', raw))
      calls.delete(id)
    }
    return action
  }

  return {
    read: (update, raw) => {
      const kind = match(Kind, update)?.sessionUpdate ?? 'session/update'
      const call = match(ToolCall, update)
      if (call) onCall(call, raw, false)
      else if (kind === 'agent_message_chunk') text.add(match(Chunk, update)?.content.text ?? '')
      else if (kind === 'usage_update')
        sessionCostUsd = match(Cost, update)?.cost.amount ?? sessionCostUsd
      else if (!/_chunk$|^available_commands/.test(kind)) host.emit(unknownLine(raw, kind))
    },
    readPermissionRequest: (request, raw) => {
      const call = match(ToolCall, request)
      return call ? onCall(call, raw, true) : { tool: 'A tool', detail: JSON.stringify(request) }
    },
    close: () => {
      endMessage()
      return { output, sessionCostUsd }
    },
  }
}
