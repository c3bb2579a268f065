import { match } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Activity } from '../turn.js'

const decidingTools = ['handoff', 'ask_user', 'submit_plan', 'report_completion']

export const batonTools: readonly string[] = [...decidingTools, 'list_agents', 'get_task']

const telling = ['command', 'file_path', 'filePath', 'filepath', 'notebook_path', 'url']

/** The command, path or address that a tool's input is about, else the whole input. */
export const detailOf = (input: unknown): string => {
  const fields = match(t.UnknownRecord, input) ?? {}
  const main = telling.map((name) => fields[name]).find(t.string.is)
  return main ?? (Object.keys(fields).length > 0 ? JSON.stringify(fields) : '')
}

export const toolCall = (id: string, tool: string, detail: string, raw: string): Activity => ({
  type: 'tool_call',
  content: `${tool} ${detail}`.trim(),
  metadata: { tool, callId: id },
  raw,
})

export const toolResult = (
  id: string,
  content: string,
  failed: boolean,
  raw: string,
): Activity => ({
  type: 'tool_result',
  content,
  metadata: { callId: id, failed },
  raw,
})

/** A line that Baton has no use for, kept because a newer program may say something that matters. */
export const unknownLine = (line: string, kind?: string): Activity =>
  kind === undefined
    ? { type: 'progress', content: line }
    : { type: 'progress', content: kind, metadata: { unknown: true }, raw: line }

/**
 * Tells the first call of a tool that ends the turn. A budget should stop a turn that is going on,
 * and not one that is about to end anyway.
 */
export const decisionSpotter = (): ((tool: string) => boolean) => {
  const unused = new Set(decidingTools.map((name) => `mcp__baton__${name}`))
  return (tool) => unused.delete(tool)
}
