// Turns an ACP program's `session/update` notifications into activity.
import { list, match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { TurnHost } from '../../turn.js'
import type { Action } from '../policy.js'
import { textStream } from '../text-stream.js'
import { batonTools, detailOf, toolCall, toolResult, unknownLine } from '../tool-call.js'

const Content = struct({ text: nullable(t.string) })

export const ToolCall = struct({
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

const toolsByKind: Readonly<Record<string, string>> = {
  execute: 'Bash',
  edit: 'Edit',
  delete: 'Edit',
  move: 'Edit',
  read: 'Read',
  search: 'Read',
  fetch: 'WebFetch',
}

/** A tool of Baton's is known by its title, such as `baton_handoff`, or in Gemini by its call's id. */
const batonToolOf = ({ title, toolCallId, locations }: ToolCall): string | undefined => {
  const name =
    /^(?:mcp_+)?baton[_./:]+([a-z_]+)$/.exec(title ?? '')?.[1] ??
    /^mcp_baton_(?:baton_)?([a-z_]+?)__/.exec(toolCallId)?.[1]
  return locations.length === 0 ? batonTools.find((tool) => tool === name) : undefined
}

const actionOf = (call: ToolCall): Action => {
  const title = call.title ?? 'A tool'
  const tool = toolsByKind[call.kind ?? '']
  const own = tool === 'Bash' || tool === 'Edit' ? undefined : batonToolOf(call)
  if (own) return { tool: `mcp__baton__${own}`, detail: detailOf(call.rawInput) }
  if (!tool)
    return {
      tool: title,
      detail: detailOf(call.rawInput) || call.locations.map(({ path }) => path).join('\n'),
    }
  const paths = [...new Set([...call.locations, ...call.content].flatMap(({ path }) => path ?? []))]
  const aboutFiles = (tool === 'Edit' || tool === 'Read') && paths.length > 0
  return aboutFiles
    ? { tool, detail: paths.join('\n'), paths }
    : { tool, detail: detailOf(call.rawInput) || title }
}

export interface Updates {
  readonly take: (update: unknown, raw: string) => void
  /** Notes a call that the program asks leave for, and says what it would do. */
  readonly asking: (call: ToolCall, raw: string) => Action
  /** The last message, and what the program says that its whole conversation has cost. */
  readonly result: () => { output: string; sessionCostUsd: number | null }
}

export const followUpdates = (host: TurnHost): Updates => {
  const text = textStream(host.emit)
  const calls = new Map<string, { call: ToolCall; shown: boolean }>()
  let output = ''
  let sessionCostUsd: number | null = null
  const endMessage = (): void => void (output = text.finish() || output)

  /** A call is told piece by piece, so it is shown once it begins and its input is known. */
  const onCall = (news: ToolCall, raw: string, asked: boolean): Action => {
    endMessage()
    const id = news.toolCallId
    const known = calls.get(id)
    const call = {
      ...news,
      title: asked ? (news.title ?? known?.call.title ?? null) : (known?.call.title ?? news.title),
      kind: news.kind ?? known?.call.kind ?? null,
      rawInput: news.rawInput ?? known?.call.rawInput,
      locations: news.locations.length > 0 ? news.locations : (known?.call.locations ?? []),
    }
    const action = actionOf(call)
    const shown = asked || (call.status ?? 'pending') !== 'pending'
    if (shown && !known?.shown) host.emit(toolCall(id, action.tool, action.detail, raw))
    calls.set(id, { call, shown: shown || (known?.shown ?? false) })
    if (call.status === 'completed' || call.status === 'failed') {
      const said = call.content.flatMap(({ content }) => content?.text ?? []).join('\n')
      host.emit(toolResult(id, said || call.status, call.status === 'failed', raw))
      calls.delete(id)
    }
    return action
  }

  return {
    take: (update, raw) => {
      const kind = match(Kind, update)?.sessionUpdate ?? 'session/update'
      const call = match(ToolCall, update)
      if (call) onCall(call, raw, false)
      else if (kind === 'agent_message_chunk') text.add(match(Chunk, update)?.content.text ?? '')
      else if (kind === 'usage_update')
        sessionCostUsd = match(Cost, update)?.cost.amount ?? sessionCostUsd
      else if (!/_chunk$|^available_commands/.test(kind)) host.emit(unknownLine(raw, kind))
    },
    asking: (call, raw) => onCall(call, raw, true),
    result: () => {
      endMessage()
      return { output, sessionCostUsd }
    },
  }
}
