// The activity that every provider reports in the same way.
import { match } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Activity, PermissionRequest } from './turn.js'

const TURN_ENDING_TOOLS = ['handoff', 'ask_user', 'submit_plan', 'report_completion']
export const BATON_TOOLS: readonly string[] = [...TURN_ENDING_TOOLS, 'list_agents', 'get_task']

const DETAIL_FIELDS = ['command', 'file_path', 'filePath', 'filepath', 'notebook_path', 'url']

/** The command, path or address in a tool's input. Failing that, the whole input as JSON. */
export const detailOf = (input: unknown): string => {
  const fields = match(t.UnknownRecord, input) ?? {}
  const main = DETAIL_FIELDS.map((name) => fields[name]).find(t.string.is)
  return main ?? (Object.keys(fields).length > 0 ? JSON.stringify(fields) : '')
}

export const toolCall = (callId: string, call: PermissionRequest, raw: string): Activity => {
  const { tool, detail } = call
  return { type: 'tool_call', content: `${tool} ${detail}`.trim(), metadata: { tool, callId }, raw }
}

export const toolResult = (id: string, content: string, failed: boolean, raw: string): Activity => {
  return { type: 'tool_result', content, metadata: { callId: id, failed }, raw }
}

/** A line that Baton has no use for, kept because a newer program may say something that matters. */
export const unknownLine = (line: string, kind?: string): Activity =>
  kind === undefined
    ? { type: 'progress', content: line }
    : { type: 'progress', content: kind, metadata: { unknown: true }, raw: line }

/**
 * Gives a test that is true for the first call of each tool that ends a turn, such as `handoff`.
 * Usage is not reported at such a call, so that a budget does not stop a turn that is ending anyway.
 */
export const turnEndDetector = (): ((tool: string) => boolean) => {
  const notYetCalled = new Set(TURN_ENDING_TOOLS.map((name) => `mcp__baton__${name}`))
  return (tool) => notYetCalled.delete(tool)
}
